apiVersion: apps/v1
kind: Deployment
metadata:
  name: inference
spec:
  selector:
    matchLabels: {app: inference}
  template:
    metadata:
      labels: {app: inference}
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: inference
          image: adsum-inference
          ports:
            - {name: grpc, containerPort: 50051}
          env:
            - {name: ADSUM_DEVICE, value: cpu}
            # Left alone, it would start a thread for each of the node's cores.
            - {name: ADSUM_THREADS, value: "2"}
            - name: ADSUM_INFERENCE_TOKEN
              valueFrom:
                secretKeyRef: {name: adsum, key: ADSUM_INFERENCE_TOKEN}
          resources:
            requests: {cpu: "2", memory: 1Gi}
            limits: {memory: 2Gi}
          startupProbe:
            grpc: {port: 50051}
            periodSeconds: 2
            failureThreshold: 90
          readinessProbe:
            grpc: {port: 50051}
            timeoutSeconds: 10
          livenessProbe:
            tcpSocket: {port: grpc}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
---
apiVersion: v1
kind: Service
metadata:
  name: inference
spec:
  # Headless, so that each gateway sees every replica and takes them in turn.
  clusterIP: None
  selector: {app: inference}
  ports:
    - {name: grpc, port: 50051}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: inference
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: inference}
  minReplicas: 2
  maxReplicas: 12
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 60}
  behavior:
    # Classes start on the hour, so the pods of one rush are kept for the next.
    scaleDown: {stabilizationWindowSeconds: 3600}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: inference
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: inference}
