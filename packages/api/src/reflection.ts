import { fromBinary, toBinary } from "@bufbuild/protobuf";
import { FileDescriptorProtoSchema, FileDescriptorSetSchema } from "@bufbuild/protobuf/wkt";
import type { Server } from "@grpc/grpc-js";
import { ReflectionService } from "@grpc/reflection";
import { fileDescriptorSet } from "@signalbox/proto/descriptors";

type Definitions = ConstructorParameters<typeof ReflectionService>[0];

/** Serves v1 and v1alpha. The descriptors are buf's, since grpcurl cannot use proto-loader's for imports and maps. */
export function addReflection(server: Server, serviceNames: string[]): void {
  const { file: files } = fromBinary(FileDescriptorSetSchema, fileDescriptorSet);
  const fileDescriptorProtos = files.map((file) => toBinary(FileDescriptorProtoSchema, file));
  const definitions = { all: { fileDescriptorProtos } } as unknown as Definitions;
  new ReflectionService(definitions, { services: [...serviceNames, "grpc.health.v1.Health"] }).addToServer(server);
}
