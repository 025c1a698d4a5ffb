# Set your host and ingress class. Have the controller redirect HTTP to HTTPS and accept bodies of 48 MiB.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: bidwright
spec:
  ingressClassName: your-ingress-class
  tls:
    - hosts: [procurement.example.org]
      secretName: bidwright-tls
  rules:
    - host: procurement.example.org
      http:
        paths:
          - path: /bidwright
            pathType: Prefix
            backend:
              service:
                name: bidwright-gateway
                port: {name: http}
