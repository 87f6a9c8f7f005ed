{{- if .Values.networkPolicy.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "glitchwatch.metadata" . | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "glitchwatch.selector" (list . "service") | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: http}]
      {{- with .Values.networkPolicy.from }}
      from:
        {{- toYaml . | nindent 8 }}
        - podSelector:
            matchLabels:
              {{- include "glitchwatch.selector" (list $ "test") | nindent 14 }}
      {{- end }}
{{- if .Values.redis.enabled }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "glitchwatch.redisName" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "glitchwatch.labels" (list . "redis") | nindent 4 }}
spec:
  podSelector:
    matchLabels:
      {{- include "glitchwatch.selector" (list . "redis") | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: redis}]
      from:
        - podSelector:
            matchLabels:
              {{- include "glitchwatch.selector" (list . "service") | nindent 14 }}
{{- end }}
{{- end }}
