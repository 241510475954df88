apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: adsum
spec:
  tls:
    - {hosts: [attendance.example.edu], secretName: adsum-tls}
  rules:
    - host: attendance.example.edu
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service: {name: gateway, port: {name: http}}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: gateway
spec:
  podSelector:
    matchLabels: {app: gateway}
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: {adsum/ingress: "true"}
      ports: [{port: http}]
    - from:
        - namespaceSelector:
            matchLabels: {adsum/monitoring: "true"}
      ports: [{port: metrics}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: inference
spec:
  podSelector:
    matchLabels: {app: inference}
  ingress:
    - from:
        - podSelector:
            matchLabels: {app: gateway}
      ports: [{port: grpc}]
