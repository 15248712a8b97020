apiVersion: apps/v1beta2
kind: Deployment
metadata:
  name: web
spec:
  template:
    spec:
      containers:
        - name: web
          image: mcr.microsoft.com/windows/servercore:1809
