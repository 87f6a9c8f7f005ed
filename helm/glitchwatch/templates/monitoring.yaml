{{- if .Values.serviceMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "glitchwatch.metadata" . | nindent 2 }}
    {{- range $name, $value := .Values.serviceMonitor.labels }}
    {{ $name }}: {{ quote $value }}
    {{- end }}
spec:
  selector:
    matchLabels:
      {{- include "glitchwatch.selector" (list . "service") | nindent 6 }}
  endpoints:
    - port: http
      interval: {{ .Values.serviceMonitor.interval }}
      authorization:
        credentials: {name: {{ include "glitchwatch.keysSecret" . }}, key: read}
{{- end }}
{{- if .Values.prometheusRule.enabled }}
{{- $thisRelease := printf "job=%q, namespace=%q" (include "glitchwatch.fullname" .) .Release.Namespace }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "glitchwatch.metadata" . | nindent 2 }}
    {{- range $name, $value := .Values.prometheusRule.labels }}
    {{ $name }}: {{ quote $value }}
    {{- end }}
spec:
  {{- .Files.Get "files/alerts.yaml" | replace `job="glitchwatch"` $thisRelease | nindent 2 }}
{{- end }}
{{- if .Values.dashboard.enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "glitchwatch.metadata" . | nindent 2 }}
    {{- range $name, $value := .Values.dashboard.labels }}
    {{ $name }}: {{ quote $value }}
    {{- end }}
data:
  glitchwatch.json: {{ .Files.Get "files/dashboard.json" | quote }}
{{- end }}
