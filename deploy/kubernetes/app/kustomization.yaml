# What all the apps are. Each folder in ../apps names one and adds what is its own.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [app.yaml]
