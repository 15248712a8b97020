version: "2"
services:
  web:
    image: example/web:1.0
    ports: ["8080:80", "9000"]
    mem_reservation: 128m
    mem_limit: 536870912
    labels:
      io.rancher.sidekicks: proxy
      io.rancher.scheduler.affinity:host_label: Tier=Front,disk=ssd
      io.rancher.scheduler.affinity:host_label_ne: tier=test
      io.rancher.scheduler.affinity:host_label_soft: io.rancher.host.zone=a
      io.rancher.scheduler.affinity:host_label_soft_ne: old=true
      io.rancher.scheduler.affinity:container_label: app=cache
      io.rancher.scheduler.affinity:container_label_ne: io.rancher.stack_service.name=$${stack_name}/$${service_name}
      io.rancher.scheduler.affinity:container_label_soft: app=queue
      io.rancher.scheduler.affinity:container_label_soft_ne: app=batch
  proxy:
    image: example/proxy:1.0
  Data_Base:
    image: example/db:1.0
    labels:
      - io.rancher.scheduler.affinity:container=disk
      - io.rancher.scheduler.affinity:container_ne=web
      - io.rancher.scheduler.affinity:container_soft=cache
      - io.rancher.scheduler.affinity:container_soft_ne=batch
      - io.rancher.service.requested.host.id=7
      - io.rancher.scheduler.require_any=storage=yes
  agent:
    image: example/agent:1.0
    labels:
      io.rancher.scheduler.global: "true"
      io.rancher.scheduler.affinity:host_label: logs=true
      io.rancher.scheduler.affinity:container_label: app=web
