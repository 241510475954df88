groups:
  - name: adsum
    rules:
      - alert: AdsumDown
        expr: absent(up{job="adsum"} == 1)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No gateway answers. Read its log, and run `adsum doctor`.
      - alert: AdsumDatabaseDown
        expr: min(adsum_up{part="database"}) == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: A gateway cannot reach the database, and answers 503.
      - alert: AdsumInferenceDown
        expr: min(adsum_up{part="inference"}) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: A gateway cannot reach inference. Class photos are kept as pending.
      - alert: AdsumStoreFailing
        expr: sum(increase(adsum_store_failures_total[5m])) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: The photo store is full or unreachable, so uploads are refused.
      - alert: AdsumErrors
        expr: >-
          sum(rate(adsum_request_seconds_count{status=~"5.."}[10m]))
          / sum(rate(adsum_request_seconds_count[10m])) > 0.02
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Over 2% of requests fail. Look in the log for their request ids.
      - alert: AdsumPhotosSlow
        expr: >-
          histogram_quantile(0.95, sum by (le) (rate(adsum_request_seconds_bucket{
          method="POST", route="/v1/sessions/{session_id}/photos"}[10m]))) > 10
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Class photos take over 10 s. The dashboard shows the stage; add replicas of its service.
      - alert: AdsumPhotosPending
        expr: max(adsum_oldest_pending_photo_seconds) > 900
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A class photo has waited over 15 minutes for inference.
      - alert: AdsumJobsBacklog
        expr: max(adsum_jobs{state="waiting"}) > 200
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Jobs arrive faster than they finish. Add gateways.
      - alert: AdsumJobsFailing
        expr: >-
          sum by (task) (increase(adsum_job_attempts_total{outcome="failed"}[1h])) > 0
          unless sum by (task) (increase(adsum_job_attempts_total{outcome="done"}[1h])) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: The job {{ $labels.task }} fails, and has not succeeded for an hour.
      - alert: AdsumManyFacesNeedReview
        expr: >-
          sum(increase(adsum_faces_total{decision!="matched"}[1d]))
          / sum(increase(adsum_faces_total[1d])) > 0.5
          and sum(increase(adsum_faces_total[1d])) > 500
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: Over half of the day's faces were not matched. Check portraits, consent and the model.
      - alert: AdsumGpuLost
        expr: >-
          count(adsum_model_info{provider="CPUExecutionProvider"})
          and count(max_over_time(adsum_model_info{provider="CUDAExecutionProvider"}[1d]))
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Inference ran on a GPU within the last day, and now runs on a CPU.
      - alert: AdsumModelsDiffer
        expr: count(count by (model) (max_over_time(adsum_model_info[5m]))) > 1
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: Inference replicas run different models. Give all of them the same ADSUM_MODEL.
