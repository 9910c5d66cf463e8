# Has cert-manager keep the Secret podfit-tls. Apply it after webhook.yaml.
# The serving certificate is signed by a long-lived CA, so that the API server trusts the old one and the new alike.
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: self-signed
  namespace: podfit
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: podfit-ca
  namespace: podfit
spec:
  isCA: true
  commonName: podfit-ca
  duration: 87600h
  secretName: podfit-ca
  issuerRef:
    name: self-signed
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: podfit-ca
  namespace: podfit
spec:
  ca:
    secretName: podfit-ca
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: podfit
  namespace: podfit
spec:
  dnsNames: [podfit.podfit.svc]
  secretName: podfit-tls
  issuerRef:
    name: podfit-ca
