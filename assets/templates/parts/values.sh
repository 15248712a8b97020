{% set context = (step.cluster or step.rancher).context %}
{% for row in rules %}
{% if "env.apis" in row.found %}
apis=$(kubectl --context {{ context }} api-versions)
{% endif %}
{% set lead = "apis=$apis " if "env.apis" in row.found else "" %}
{% if row.change %}
# {{ row.comment }}
{{ lead }}change_values {{ step.backup }} {{ row.found }} \
  {{ row.change }}
{% else %}
{{ lead }}refuse_values {{ step.backup }} {{ row.found }} \
  {{ row.message }}
{% endif %}
{% endfor %}
