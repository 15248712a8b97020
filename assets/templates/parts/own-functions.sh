{% from "macros.md" import probe %}
{% if probes %}
# check_for CONTEXT NAMES: runs the probes of those names.
check_for() {
  local name
  for name in $2; do
    case $name in
{% for it in probes %}
      {{ it.name }}) {{ probe('"$1"', it, "      ") }} ;;
{% endfor %}
      *) fail "the setup that was pasted last has no probe $name" || return ;;
    esac
  done
  no_risk_found
}
{% endif %}
{% for name, code in adaptations %}

{{ "# Each of these adapts a release's saved values to a new version. A step names its own in ADAPT_VALUES.\n" if loop.first }}{{ name }}() {
  {{ code | indent(2) }}
}
{% endfor %}
{% if has_waves %}

# values_of CLUSTER: how a cluster of a wave is reached. Its kube context has its name, unless a line here says otherwise.
values_of() {
  export CLUSTER=${1%.*} NAME=$1 CONTEXT='' CLUSTER_ID=''
  case $1 in
{% for name, assignments in waves.members %}
    {{ name }}) export {{ assignments }} ;;
{% endfor %}
  esac
  CONTEXT=${CONTEXT:-$NAME}
}
{% for name, lines in waves.lists %}

export {{ name }}='{{ lines | join("\n  ") }}'
{% endfor %}
{% endif %}
