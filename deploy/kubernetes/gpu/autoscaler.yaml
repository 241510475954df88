apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: inference
spec:
  minReplicas: 1
  maxReplicas: 4
  metrics:
    # From NVIDIA's DCGM exporter, through the Prometheus adapter.
    - type: Pods
      pods:
        metric: {name: DCGM_FI_DEV_GPU_UTIL}
        target: {type: AverageValue, averageValue: "60"}
