# Inference on NVIDIA nodes. Its image is built with `--build-arg EXTRAS=[cuda]`.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../base]
images:
  - {name: registry.example.edu/adsum-inference, newTag: 0.1.0-cuda}
patches:
  - path: inference.yaml
  - path: autoscaler.yaml
