# Each alert is quiet after one minute, and firing after four.
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - interval: 1m
    input_series:
      - { series: 'up{job="sf"}', values: 1 1 0 0 0 }
    alert_rule_test:
      - { alertname: SfDown, eval_time: 1m }
      - alertname: SfDown
        eval_time: 4m
        exp_alerts:
          - exp_labels: { severity: page, job: sf }
            exp_annotations: { summary: "The daemon is not answering, so no stop can fire. Run `sf status`." }
  - interval: 1m
    input_series:
      - { series: 'sf_halted{mode="live"}', values: 0 0 1 1 1 }
      - { series: 'sf_halted{mode="paper"}', values: 1x4 }
    alert_rule_test:
      - { alertname: SfHalted, eval_time: 1m }
      - alertname: SfHalted
        eval_time: 4m
        exp_alerts:
          - exp_labels: { severity: page, mode: live }
            exp_annotations: { summary: "Trading is halted. See `sf risk`." }
  - interval: 1m
    input_series:
      - { series: 'sf_store_failing', values: 0 0 1 1 1 }
    alert_rule_test:
      - { alertname: SfStoreFailing, eval_time: 1m }
      - alertname: SfStoreFailing
        eval_time: 4m
        exp_alerts:
          - exp_labels: { severity: page }
            exp_annotations: { summary: "The store cannot be written, so no new risk is taken. Run `sf doctor`." }
  - interval: 1m
    input_series:
      - { series: 'sf_feed_up{venue="kalshi"}', values: 1 1 0 0 0 }
      - { series: 'sf_feed_markets{venue="kalshi"}', values: 2x4 }
      - { series: 'sf_feed_up{venue="polymarket"}', values: 0x4 }
      - { series: 'sf_feed_markets{venue="polymarket"}', values: 0x4 }
    alert_rule_test:
      - { alertname: SfFeedDown, eval_time: 1m }
      - alertname: SfFeedDown
        eval_time: 4m
        exp_alerts:
          - exp_labels: { severity: page, venue: kalshi }
            exp_annotations: { summary: "The kalshi feed is down, so no stop can fire there." }
  - interval: 1m
    input_series:
      - { series: 'sf_account_ready{venue="kalshi"}', values: 1 0 0 0 0 }
    alert_rule_test:
      - { alertname: SfAccountNotReady, eval_time: 1m }
      - alertname: SfAccountNotReady
        eval_time: 4m
        exp_alerts:
          - exp_labels: { severity: page, venue: kalshi }
            exp_annotations: { summary: "The kalshi account cannot take orders. Run `sf doctor --deep`." }
  - interval: 1m
    input_series:
      - { series: 'sf_working_orders{mode="live",status="unknown"}', values: 0 1 1 1 1 }
      - { series: 'sf_working_orders{mode="live",status="resting"}', values: 4x4 }
    alert_rule_test:
      - { alertname: SfOrderUnknown, eval_time: 1m }
      - alertname: SfOrderUnknown
        eval_time: 4m
        exp_alerts:
          - exp_labels: { severity: page, mode: live, status: unknown }
            exp_annotations: { summary: "An order's outcome is still unknown. See `sf orders`." }
  - interval: 1m
    input_series:
      - { series: 'sf_intents', values: 3x4 }
      - { series: 'sf_service_up{service="runtime"}', values: 1 0 0 0 0 }
      - { series: 'sf_service_up{service="quoteengine"}', values: 0x4 }
    alert_rule_test:
      - { alertname: SfIntentsUnwatched, eval_time: 1m }
      - alertname: SfIntentsUnwatched
        eval_time: 4m
        exp_alerts:
          - exp_labels: { severity: warn }
            exp_annotations: { summary: "There are intents, and the runtime is off. Run `sf runtime start --daemon`." }
  - interval: 1m
    input_series:
      - { series: 'sf_quotes{mode="live",status="stopped"}', values: 0 0 1 1 1 }
    alert_rule_test:
      - { alertname: SfQuoteStopped, eval_time: 1m }
      - alertname: SfQuoteStopped
        eval_time: 4m
        exp_alerts:
          - exp_labels: { severity: warn, mode: live, status: stopped }
            exp_annotations: { summary: "A quote has stopped itself. See `sf quote list`." }
  - interval: 1m
    input_series:
      - { series: 'sf_books{state="stale"}', values: 0 1 0 1 1 }
      - { series: 'sf_books{state="waiting"}', values: 0 0 1 0 0 }
      - { series: 'sf_books{state="closed"}', values: 1x4 }
    alert_rule_test:
      - { alertname: SfBookUnusable, eval_time: 1m }
      - alertname: SfBookUnusable
        eval_time: 4m
        exp_alerts:
          - exp_labels: { severity: warn }
            exp_annotations: { summary: "A book cannot be traded on. See `sf dashboard`." }
  - interval: 1m
    input_series:
      - { series: 'sf_feed_gaps_total{venue="kalshi"}', values: 0 1 10 20 30 }
    alert_rule_test:
      - { alertname: SfFeedGaps, eval_time: 1m }
      - alertname: SfFeedGaps
        eval_time: 4m
        exp_alerts:
          - exp_labels: { severity: warn, venue: kalshi }
            exp_annotations: { summary: "The kalshi feed keeps missing frames." }
  - interval: 1m
    input_series:
      - { series: 'sf_orders_ended_total{mode="live",outcome="rejected",venue="kalshi"}', values: 0 1 20 40 60 }
      - { series: 'sf_orders_ended_total{mode="live",outcome="cancelled",venue="kalshi"}', values: 0+100x4 }
    alert_rule_test:
      - { alertname: SfOrdersRejected, eval_time: 1m }
      - alertname: SfOrdersRejected
        eval_time: 4m
        exp_alerts:
          - exp_labels: { severity: warn, mode: live, outcome: rejected, venue: kalshi }
            exp_annotations: { summary: "kalshi keeps rejecting orders. See the log." }
  - interval: 1m
    input_series:
      - { series: 'sf_day_pnl_dollars{mode="live"}', values: 200 -119 -121 -121 -121 }
      - { series: 'sf_limit_dollars{limit="maxDailyLossUsd"}', values: 150x4 }
    alert_rule_test:
      - { alertname: SfDailyLossNearLimit, eval_time: 1m }
      - alertname: SfDailyLossNearLimit
        eval_time: 4m
        exp_alerts:
          - exp_labels: { severity: warn }
            exp_annotations: { summary: "The day's loss is over 80% of maxDailyLossUsd." }
  - interval: 1m
    input_series:
      - { series: 'sf_exposure_dollars{mode="live"}', values: 2600 2800 2800 2800 2800 }
      - { series: 'sf_limit_dollars{limit="maxExposureUsd"}', values: 3000x4 }
    alert_rule_test:
      - { alertname: SfExposureNearLimit, eval_time: 1m }
      - alertname: SfExposureNearLimit
        eval_time: 4m
        exp_alerts:
          - exp_labels: { severity: warn }
            exp_annotations: { summary: "Exposure is over 90% of maxExposureUsd." }
  - interval: 1m
    input_series:
      - { series: 'sf_tick_to_edge_seconds_bucket{le="0.005"}', values: 0+90x4 }
      - { series: 'sf_tick_to_edge_seconds_bucket{le="0.01"}', values: 0+100x4 }
      - { series: 'sf_tick_to_edge_seconds_bucket{le="+Inf"}', values: 0+100x4 }
    alert_rule_test:
      - { alertname: SfSlowTicks, eval_time: 1m }
      - alertname: SfSlowTicks
        eval_time: 4m
        exp_alerts:
          - exp_labels: { severity: warn }
            exp_annotations: { summary: "One tick in a hundred takes over 5 ms. Is the machine overloaded?" }
