{{- $external := .Values.redis.enabled | ternary dict .Values.externalRedis }}
{{- if and .Values.redis.enabled (or .Values.externalRedis.url .Values.externalRedis.existingSecret) }}
{{- fail "externalRedis is used only with redis.enabled=false" }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "glitchwatch.metadata" . | nindent 2 }}
spec:
  {{- if not .Values.autoscaling.enabled }}
  replicas: {{ .Values.replicaCount }}
  {{- end }}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 25%}
  selector:
    matchLabels:
      {{- include "glitchwatch.selector" (list . "service") | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "glitchwatch.labels" (list . "service") | fromYaml | merge (deepCopy .Values.podLabels) | toYaml | nindent 8 }}
      annotations:
        checksum/secrets: {{ include (print .Template.BasePath "/secrets.yaml") . | sha256sum | quote }}
        {{- with .Values.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      {{- include "glitchwatch.podDefaults" . | nindent 6 }}
      securityContext: {{ toJson .Values.podSecurityContext }}
      # 5 seconds for load balancers to notice, 30 for requests to finish, and some to spare.
      terminationGracePeriodSeconds: 45
      containers:
        - name: glitchwatch
          {{- include "glitchwatch.image" . | nindent 10 }}
          command: [glitchwatch, serve]
          env:
            - {name: GLITCHWATCH_HOST, value: 0.0.0.0}
            - {name: GLITCHWATCH_PORT, value: "8080"}
            - {name: GLITCHWATCH_WORKERS, value: {{ .Values.workers | quote }}}
            # Waiting is quicker than a crash loop's back-off. The startup probe allows a little longer.
            - {name: GLITCHWATCH_WAIT_FOR_STORE, value: "280"}
            - name: GLITCHWATCH_API_KEYS
              valueFrom:
                secretKeyRef: {name: {{ include "glitchwatch.keysSecret" . }}, key: api-keys}
            - name: GLITCHWATCH_STORE
            {{- if .Values.redis.enabled }}
              value: redis://{{ include "glitchwatch.redisName" . }}:6379
            - name: GLITCHWATCH_STORE_PASSWORD
              valueFrom:
                secretKeyRef: {name: {{ include "glitchwatch.redisSecret" . }}, key: redis-password}
            {{- else if $external.urlKey }}
              valueFrom:
                secretKeyRef:
                  name: {{ required "externalRedis.urlKey needs externalRedis.existingSecret" $external.existingSecret }}
                  key: {{ $external.urlKey | quote }}
            {{- else }}
              value: {{ required "with redis.enabled=false, set externalRedis.url or externalRedis.urlKey" $external.url | quote }}
            {{- with $external.existingSecret }}
            - name: GLITCHWATCH_STORE_PASSWORD
              valueFrom:
                secretKeyRef: {name: {{ . }}, key: {{ $external.passwordKey | quote }}}
            {{- end }}
            {{- end }}
            {{- if $external.caSecret }}
            - {name: SSL_CERT_FILE, value: /etc/redis-ca/ca.crt}
            {{- end }}
            {{- range $flag, $value := .Values.settings }}
            - name: GLITCHWATCH_{{ $flag | upper | replace "-" "_" }}
              value: {{ kindIs "string" $value | ternary $value (int64 $value) | quote }}
            {{- end }}
            {{- with .Values.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - {name: http, containerPort: 8080}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 1
            failureThreshold: 300
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 4
          lifecycle:
            preStop:
              exec: {command: [sleep, "5"]}
          resources: {{ toJson .Values.resources }}
          securityContext: {{ toJson .Values.securityContext }}
      {{- with $external.caSecret }}
          volumeMounts:
            - {name: redis-ca, mountPath: /etc/redis-ca, readOnly: true}
      volumes:
        - name: redis-ca
          secret:
            secretName: {{ . }}
            items: [{key: ca.crt, path: ca.crt}]
      {{- end }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "glitchwatch.selector" (list . "service") | nindent 14 }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      affinity: {{ toJson .Values.affinity }}
