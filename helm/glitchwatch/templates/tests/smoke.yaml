apiVersion: v1
kind: Pod
metadata:
  name: {{ include "glitchwatch.fullname" . }}-test
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "glitchwatch.labels" (list . "test") | nindent 4 }}
  annotations:
    helm.sh/hook: test
spec:
  {{- include "glitchwatch.podDefaults" . | nindent 2 }}
  restartPolicy: Never
  securityContext: {{ toJson .Values.podSecurityContext }}
  containers:
    - name: smoke
      {{- include "glitchwatch.image" . | nindent 6 }}
      command: [python, -c, {{ .Files.Get "files/smoke.py" | quote }}]
      env:
        - name: URL
          value: http://{{ include "glitchwatch.fullname" . }}:{{ .Values.service.port }}
        - name: READ_KEY
          valueFrom:
            secretKeyRef: {name: {{ include "glitchwatch.keysSecret" . }}, key: read}
        - name: ADMIN_KEY
          valueFrom:
            secretKeyRef: {name: {{ include "glitchwatch.keysSecret" . }}, key: admin, optional: true}
      resources:
        requests: {cpu: 10m, memory: 32Mi}
        limits: {memory: 128Mi}
      securityContext: {{ toJson .Values.securityContext }}
  nodeSelector: {{ toJson .Values.nodeSelector }}
  tolerations: {{ toJson .Values.tolerations }}
