{{- if not .Values.auth.existingSecret }}
{{- $name := include "glitchwatch.keysSecret" . }}
{{- $entries := list }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "glitchwatch.labels" (list . "service") | nindent 4 }}
data:
  {{- range $scope := list "admin" "ingest" "read" }}
  {{- $key := get $.Values.auth.keys $scope | default (include "glitchwatch.kept" (list $ $name $scope)) }}
  {{- $entries = append $entries (printf "%s:%s" $key $scope) }}
  {{ $scope }}: {{ $key | b64enc | quote }}
  {{- end }}
  api-keys: {{ concat $entries .Values.auth.extraKeys | join "," | b64enc | quote }}
{{- end }}
{{- if and .Values.redis.enabled (not .Values.redis.existingSecret) }}
{{- $name := include "glitchwatch.redisSecret" . }}
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "glitchwatch.labels" (list . "redis") | nindent 4 }}
data:
  redis-password: {{ include "glitchwatch.kept" (list . $name "redis-password") | b64enc | quote }}
{{- end }}
