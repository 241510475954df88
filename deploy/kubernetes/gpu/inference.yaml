apiVersion: apps/v1
kind: Deployment
metadata:
  name: inference
spec:
  strategy:
    # A cluster may have no spare GPU for an extra pod.
    rollingUpdate: {maxUnavailable: 1, maxSurge: 0}
  template:
    spec:
      nodeSelector: {nvidia.com/gpu.present: "true"}
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
      containers:
        - name: inference
          env:
            - {name: ADSUM_DEVICE, value: cuda}
          resources:
            requests: {memory: 3Gi}
            limits: {memory: 6Gi, nvidia.com/gpu: 1}
