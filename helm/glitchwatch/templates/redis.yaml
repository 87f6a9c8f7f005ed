{{- if .Values.redis.enabled }}
{{- $name := include "glitchwatch.redisName" . }}
{{- $limit := ((.Values.redis.resources).limits).memory | include "glitchwatch.bytes" | int64 }}
{{- if and $limit (ge (include "glitchwatch.bytes" .Values.redis.maxmemory | int64) $limit) }}
{{- fail "Redis would be killed before it is full: raise redis.resources.limits.memory to twice redis.maxmemory" }}
{{- end }}
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "glitchwatch.labels" (list . "redis") | nindent 4 }}
spec:
  ports:
    - {name: redis, port: 6379, targetPort: redis}
  selector:
    {{- include "glitchwatch.selector" (list . "redis") | nindent 4 }}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "glitchwatch.labels" (list . "redis") | nindent 4 }}
spec:
  serviceName: {{ $name }}
  replicas: 1
  selector:
    matchLabels:
      {{- include "glitchwatch.selector" (list . "redis") | nindent 6 }}
  template:
    metadata:
      # No version here, so that upgrading the service does not restart Redis.
      labels:
        {{- include "glitchwatch.selector" (list . "redis") | nindent 8 }}
      {{- if not .Values.redis.existingSecret }}
      annotations:
        checksum/password: {{ include "glitchwatch.kept" (list . $name "redis-password") | sha256sum | quote }}
      {{- end }}
    spec:
      {{- include "glitchwatch.podDefaults" . | nindent 6 }}
      securityContext: {{ toJson .Values.redis.podSecurityContext }}
      containers:
        - name: redis
          image: {{ .Values.redis.image | quote }}
          command: [redis-server]
          args: [
            --dir, /data, --requirepass, $(REDISCLI_AUTH), --save, "",
            --appendonly, "yes", --appendfsync, {{ .Values.redis.appendfsync }},
            --maxmemory, {{ .Values.redis.maxmemory | quote }}, --maxmemory-policy, noeviction
          ]
          env:
            - name: REDISCLI_AUTH
              valueFrom:
                secretKeyRef: {name: {{ include "glitchwatch.redisSecret" . }}, key: redis-password}
          ports:
            - {name: redis, containerPort: 6379}
          # It listens while it loads its data, but answers PONG only afterwards.
          livenessProbe:
            tcpSocket: {port: redis}
            failureThreshold: 6
          readinessProbe:
            exec: {command: [sh, -c, redis-cli ping | grep -q PONG]}
            periodSeconds: 2
            timeoutSeconds: 4
          resources: {{ toJson .Values.redis.resources }}
          securityContext: {{ toJson .Values.securityContext }}
          volumeMounts:
            - {name: data, mountPath: /data}
      nodeSelector: {{ toJson .Values.redis.nodeSelector }}
      tolerations: {{ toJson .Values.redis.tolerations }}
  {{- if .Values.redis.persistence.enabled }}
  volumeClaimTemplates:
    - apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        {{- with .Values.redis.persistence.storageClass }}
        storageClassName: {{ . }}
        {{- end }}
        resources:
          requests: {storage: {{ .Values.redis.persistence.size }}}
  {{- else }}
      volumes:
        - {name: data, emptyDir: {}}
  {{- end }}
{{- end }}
