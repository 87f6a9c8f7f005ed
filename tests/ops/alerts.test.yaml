# For `promtool test rules`. Each case holds one trouble, and names all alerts that may fire.
rule_files: [../../helm/glitchwatch/files/alerts.yaml]
tests:
  - name: a healthy service
    interval: 1m
    input_series:
      - &up {series: 'up{job="glitchwatch"}', values: 1x40}
      - {series: 'up{job="glitchwatch", instance="starting"}', values: 0x40}
      - &answered {series: 'glitchwatch_requests_total{job="glitchwatch", status="200"}', values: 0+1000x40}
      - {series: 'glitchwatch_requests_total{job="glitchwatch", status="503"}', values: 0+5x40}
      - {series: 'glitchwatch_requests_total{job="glitchwatch", status="429"}', values: 0+5x40}
      - {series: 'glitchwatch_store_up{job="glitchwatch"}', values: 1x28 0 1x10}
      - {series: 'glitchwatch_store_memory_ratio{job="glitchwatch"}', values: 0.8x40}
      - {series: 'glitchwatch_open_sessions{job="glitchwatch"}', values: 80x40}
      - &limit {series: 'glitchwatch_open_sessions_limit{job="glitchwatch"}', values: 100x40}
      - {series: 'glitchwatch_worker_restarts_total{job="glitchwatch"}', values: 0x20 1x20}
      - {series: 'glitchwatch_request_seconds_bucket{job="glitchwatch", route="post_events", le="0.5"}', values: 0+9x40}
      - &all {series: 'glitchwatch_request_seconds_bucket{job="glitchwatch", route="post_events", le="+Inf"}', values: 0+9x40}
    promql_expr_test:
      - &firing
        expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples: []

  - interval: 1m
    input_series:
      - {series: 'up{job="glitchwatch"}', values: 1x20 0x20}
    promql_expr_test:
      - {<<: *firing, exp_samples: [{labels: '{alertname="GlitchwatchDown"}', value: 1}]}

  - interval: 1m
    input_series:
      - *up
      - {series: 'glitchwatch_store_up{job="glitchwatch"}', values: 1x20 0x20}
    promql_expr_test:
      - {<<: *firing, exp_samples: [{labels: '{alertname="GlitchwatchStoreDown"}', value: 1}]}

  - interval: 1m
    input_series:
      - *up
      - *answered
      - {series: 'glitchwatch_requests_total{job="glitchwatch", status="503"}', values: 0+100x40}
    promql_expr_test:
      - {<<: *firing, exp_samples: [{labels: '{alertname="GlitchwatchFailingRequests"}', value: 1}]}

  - interval: 1m
    input_series:
      - *up
      - {series: 'glitchwatch_store_memory_ratio{job="glitchwatch"}', values: 0.9x40}
    promql_expr_test:
      - {<<: *firing, exp_samples: [{labels: '{alertname="GlitchwatchStoreNearlyFull"}', value: 1}]}

  - interval: 1m
    input_series:
      - *up
      - *answered
      - {series: 'glitchwatch_requests_total{job="glitchwatch", status="429"}', values: 0+20x40}
    promql_expr_test:
      - {<<: *firing, exp_samples: [{labels: '{alertname="GlitchwatchOverloaded"}', value: 1}]}

  - interval: 1m
    input_series:
      - *up
      - *all
      - {series: 'glitchwatch_request_seconds_bucket{job="glitchwatch", route="post_events", le="1"}', values: 0+8x40}
      - {series: 'glitchwatch_request_seconds_bucket{job="glitchwatch", route="post_events", le="2.5"}', values: 0+9x40}
    promql_expr_test:
      - {<<: *firing, exp_samples: [{labels: '{alertname="GlitchwatchSlow"}', value: 1}]}

  - interval: 1m
    input_series:
      - *up
      - *limit
      - {series: 'glitchwatch_open_sessions{job="glitchwatch"}', values: 95x40}
    promql_expr_test:
      - {<<: *firing, exp_samples: [{labels: '{alertname="GlitchwatchManyOpenSessions"}', value: 1}]}

  - interval: 1m
    input_series:
      - *up
      - {series: 'glitchwatch_worker_restarts_total{job="glitchwatch"}', values: 0x20 0+1x20}
    promql_expr_test:
      - {<<: *firing, exp_samples: [{labels: '{alertname="GlitchwatchWorkersDying"}', value: 1}]}
