packages:
  - apps/*
  - packages/*
  - bench
  - tests

# Each of these ships its binary in a package of its own, so no install script needs to run.
allowBuilds:
  "@bufbuild/buf": false
  esbuild: false
  protobufjs: false

verifyDepsBeforeRun: false

catalog:
  "@bufbuild/protobuf": 2.17.0
  "@grpc/grpc-js": 1.14.7
  # The @nats-io packages must be at one version, or two copies of nats-core are installed.
  "@nats-io/jetstream": 3.4.0
  "@nats-io/transport-node": 3.4.0
  "@opentelemetry/api": 1.10.0
  "@types/pg": 8.23.1
  drizzle-orm: 0.45.4
  fastify: 5.12.10
  p-limit: 7.3.3
  pg: 8.23.1
  pino: 10.4.0
  smol-toml: 1.9.1
  undici: 8.14.1
  zod: 4.6.7
