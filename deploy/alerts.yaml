# Prometheus rules. With the Prometheus operator, this is the `spec` of a PrometheusRule.
groups:
  - name: podfit
    rules:
      # Every replica reports the same pods, so this takes the greatest and not the sum.
      - alert: PodResizeStuck
        expr: max by (namespace, reason) (podfit_stuck_resizes) > 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $value }} pods in {{ $labels.namespace }} have a resize that is {{ $labels.reason }}"
          description: "`podfit check --live -n {{ $labels.namespace }}` names them, and says how to withdraw each."
      - alert: PodfitNotJudging
        expr: absent(podfit_ready == 1)
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: No replica of podfit is ready, so every object is let in unjudged
