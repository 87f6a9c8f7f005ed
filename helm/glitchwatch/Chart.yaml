apiVersion: v2
name: glitchwatch
description: Finds the game bugs that do not crash
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.25.0-0"
