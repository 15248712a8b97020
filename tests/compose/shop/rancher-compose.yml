version: "2"
services:
  web:
    scale: 3
    milli_cpu_reservation: 250
