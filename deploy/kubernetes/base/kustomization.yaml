# Set the images, the settings and the Ingress's host, and make the secret: see docs/deployment.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: adsum
resources: [gateway.yaml, inference.yaml, network.yaml]
images:
  - {name: adsum-gateway, newName: registry.example.edu/adsum-gateway, newTag: 0.1.0}
  - {name: adsum-inference, newName: registry.example.edu/adsum-inference, newTag: 0.1.0}
configMapGenerator:
  - name: gateway
    literals:
      - ADSUM_PUBLIC_URL=https://attendance.example.edu
      - ADSUM_S3_BUCKET=adsum
      - ADSUM_S3_ENDPOINT=https://s3.example.edu
      # The addresses of the ingress controller's pods.
      - ADSUM_TRUSTED_PROXIES=10.244.0.0/16
      - ADSUM_INFERENCE_ADDRESS=dns:///inference:50051
      - ADSUM_METRICS_HOST=0.0.0.0
      - ADSUM_METRICS_PORT=9100
