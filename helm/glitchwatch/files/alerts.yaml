groups:
  - name: glitchwatch
    rules:
      - alert: GlitchwatchDown
        expr: absent(up{job="glitchwatch"} == 1)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No replica can be scraped. Look at the pods, and at the key that Prometheus sends.

      - alert: GlitchwatchStoreDown
        expr: min by (namespace, job) (glitchwatch_store_up{job="glitchwatch"}) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: Redis does not answer, or is unfit for use. The service's log says which.

      - alert: GlitchwatchFailingRequests
        expr: |
          sum by (namespace, job) (rate(glitchwatch_requests_total{job="glitchwatch", status=~"5.."}[5m]))
            / sum by (namespace, job) (rate(glitchwatch_requests_total{job="glitchwatch"}[5m])) > 0.05
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: Over 5% of requests fail. Redis may be full, or a plug-in detector broken.

      - alert: GlitchwatchStoreNearlyFull
        expr: max by (namespace, job) (glitchwatch_store_memory_ratio{job="glitchwatch"}) > 0.85
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Redis uses over 85% of maxmemory, and refuses batches at 100%. Raise it, or keep less.

      - alert: GlitchwatchOverloaded
        expr: |
          sum by (namespace, job) (rate(glitchwatch_requests_total{job="glitchwatch", status="429"}[5m]))
            / sum by (namespace, job) (rate(glitchwatch_requests_total{job="glitchwatch"}[5m])) > 0.01
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Over 1% of requests get 429. Add replicas, or send larger batches less often.

      - alert: GlitchwatchSlow
        expr: |
          histogram_quantile(0.99, sum by (namespace, job, le) (
            rate(glitchwatch_request_seconds_bucket{job="glitchwatch", route="post_events"}[5m]))) > 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: One batch in a hundred takes over a second. Add replicas, or choose a cheaper profile.

      - alert: GlitchwatchManyOpenSessions
        expr: |
          max by (namespace, job) (
            glitchwatch_open_sessions{job="glitchwatch"} / glitchwatch_open_sessions_limit{job="glitchwatch"}) > 0.9
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Open sessions near max-open-sessions, where new ones are refused. Close sessions when they end.

      - alert: GlitchwatchWorkersDying
        expr: sum by (namespace, job) (increase(glitchwatch_worker_restarts_total{job="glitchwatch"}[30m])) > 2
        labels: {severity: warning}
        annotations:
          summary: Workers keep being replaced, most likely for lack of memory.
