{{/* Short enough for the suffixes that Redis's StatefulSet and its pods add. */}}
{{- define "glitchwatch.fullname" -}}
{{- $name := contains .Chart.Name .Release.Name | ternary .Release.Name (printf "%s-%s" .Release.Name .Chart.Name) -}}
{{- .Values.fullnameOverride | default $name | trunc 46 | trimSuffix "-" -}}
{{- end }}

{{/* Both take (list ROOT COMPONENT). */}}
{{- define "glitchwatch.selector" -}}
app.kubernetes.io/name: {{ (first .).Chart.Name }}
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "glitchwatch.labels" -}}
{{ include "glitchwatch.selector" . }}
app.kubernetes.io/version: {{ (first .).Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ (first .).Release.Service }}
{{- end }}

{{/* The metadata of what is named after the release. */}}
{{- define "glitchwatch.metadata" -}}
name: {{ include "glitchwatch.fullname" . }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "glitchwatch.labels" (list . "service") | nindent 2 }}
{{- end }}

{{- define "glitchwatch.redisName" -}}
{{ include "glitchwatch.fullname" . }}-redis
{{- end }}

{{- define "glitchwatch.keysSecret" -}}
{{ .Values.auth.existingSecret | default (printf "%s-keys" (include "glitchwatch.fullname" .)) }}
{{- end }}

{{- define "glitchwatch.redisSecret" -}}
{{ .Values.redis.existingSecret | default (include "glitchwatch.redisName" .) }}
{{- end }}

{{/*
Takes (list ROOT SECRET FIELD). What the cluster holds there, or else a new random text.
It is remembered, so that the Secret and the pods' checksum see the same one.
*/}}
{{- define "glitchwatch.kept" -}}
{{- $root := index . 0 }}
{{- $field := index . 2 }}
{{- $memo := printf "kept-%s" $field }}
{{- if not (hasKey $root.Release $memo) }}
{{- $stored := lookup "v1" "Secret" $root.Release.Namespace (index . 1) | dig "data" $field "" | b64dec }}
{{- $_ := set $root.Release $memo ($stored | default (randAlphaNum 40)) }}
{{- end }}
{{- get $root.Release $memo }}
{{- end }}

{{- define "glitchwatch.image" -}}
image: "{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
imagePullPolicy: {{ .Values.image.pullPolicy }}
{{- end }}

{{/* What all pods share. Service links would set GLITCHWATCH_PORT to a URL. */}}
{{- define "glitchwatch.podDefaults" -}}
enableServiceLinks: false
automountServiceAccountToken: false
imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
{{- end }}

{{/* The bytes in a size, as Redis or Kubernetes writes it; 0 for any other form. */}}
{{- define "glitchwatch.bytes" -}}
{{- $units := dict "k" 1e3 "m" 1e6 "g" 1e9 "kb" 1024 "mb" 1048576 "gb" 1073741824 "ki" 1024 "mi" 1048576 "gi" 1073741824 }}
{{- $size := toString . | lower }}
{{- $amount := regexFind "^[0-9.]+" $size }}
{{- mulf $amount (get $units (trimPrefix $amount $size) | default 0) | int64 }}
{{- end }}
