version: v2
modules:
  - path: proto
lint:
  use:
    - STANDARD
  # Other systems fix the names in these packages.
  ignore:
    - proto/common
    - proto/forge
    - proto/grpc
    - proto/health
    - proto/nsm
    - proto/rms
    - proto/site_explorer
breaking:
  use:
    - PACKAGE
