version: v2
inputs:
  - directory: ../..
plugins:
  - local: protoc-gen-ts_proto
    out: src/gen
    strategy: all
    opt:
      - outputServices=grpc-js
      - outputIndex=true
      - exportCommonSymbols=false
      - esModuleInterop=true
      - importSuffix=.ts
      - oneof=unions-value
      - forceLong=bigint
      - enumsAsLiterals=true
      - stringEnums=true
      - removeEnumPrefix=true
      - snakeToCamel=keys
      - useOptionals=messages
      - useExactTypes=false
