{{- if .Values.autoscaling.enabled }}
{{- $name := printf "%s-worker" (include "urlsieve.name" .) }}
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: {{ $name }}
  labels: {{- include "urlsieve.labels" . | nindent 4 }}
spec:
  scaleTargetRef: { name: {{ $name }} }
  # Lag is reported by the workers, so there must always be one.
  minReplicaCount: {{ max 1 .Values.worker.replicas }}
  maxReplicaCount: {{ .Values.autoscaling.maxReplicas }}
  advanced:
    horizontalPodAutoscalerConfig:
      # Each change rebalances the whole group.
      behavior: { scaleDown: { stabilizationWindowSeconds: 600 } }
  triggers:
    - type: prometheus
      metadata:
        serverAddress: {{ quote .Values.autoscaling.prometheusUrl }}
        query: sum(max by (topic, partition) (urlsieve_consumer_lag{namespace="{{ .Release.Namespace }}", job="{{ $name }}"}))
        threshold: {{ int .Values.autoscaling.lagPerWorker | quote }}
{{- end }}
