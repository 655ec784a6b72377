apiVersion: v2
name: signalbox
description: Takes NVLink switches from racked to ready, and keeps them so
type: application
version: 0.2.0
appVersion: 0.2.0
kubeVersion: ">=1.30.0-0"
