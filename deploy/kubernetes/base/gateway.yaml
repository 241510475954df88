apiVersion: apps/v1
kind: Deployment
metadata:
  name: gateway
spec:
  selector:
    matchLabels: {app: gateway}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  template:
    metadata:
      labels: {app: gateway}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "9100"}
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      terminationGracePeriodSeconds: 45
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app: gateway}
      containers:
        - name: gateway
          image: adsum-gateway
          ports:
            - {name: http, containerPort: 8000}
            - {name: metrics, containerPort: 9100}
          envFrom:
            - configMapRef: {name: gateway}
            - secretRef: {name: adsum}
          env:
            # Named, so that no pod starts without them and makes a key or a database of its own.
            - name: ADSUM_DATABASE_URL
              valueFrom:
                secretKeyRef: {name: adsum, key: ADSUM_DATABASE_URL}
            - name: ADSUM_ENCRYPTION_KEY
              valueFrom:
                secretKeyRef: {name: adsum, key: ADSUM_ENCRYPTION_KEY}
            - name: ADSUM_ADMIN_KEY
              valueFrom:
                secretKeyRef: {name: adsum, key: ADSUM_ADMIN_KEY}
          resources:
            requests: {cpu: "1", memory: 1Gi}
            limits: {memory: 2Gi}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 300
          # Not /readyz: with inference down a gateway must stay in service, to keep the photos.
          readinessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          lifecycle:
            # Lets the ingress learn that the pod is going before it stops listening.
            preStop:
              exec: {command: [sleep, "5"]}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: uploads, mountPath: /tmp}
      volumes:
        - {name: data, emptyDir: {}}
        - {name: uploads, emptyDir: {}}
---
apiVersion: v1
kind: Service
metadata:
  name: gateway
spec:
  selector: {app: gateway}
  ports:
    - {name: http, port: 80, targetPort: http}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: gateway
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: gateway}
  minReplicas: 2
  maxReplicas: 6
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
  name: gateway
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: gateway}
