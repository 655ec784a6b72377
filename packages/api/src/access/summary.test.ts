// Every text of every audited request is either on the record, or left out on purpose.
import { createFileRegistry, fromBinary, ScalarType } from "@bufbuild/protobuf";
import { FileDescriptorSetSchema } from "@bufbuild/protobuf/wkt";
import { fileDescriptorSet } from "@signalbox/proto/descriptors";
import { expect, test } from "vitest";
import { ruleFor } from "./rules.ts";
import { summarise } from "./summary.ts";

/** Logins and tokens; an alert's prose, which its health history has; and manifests and resource documents, which are recorded by what they are called; and what is carried over from NICo, whose history and rotation records are stored themselves. */
const LEFT_OUT =
  /(password|username|access_token|\.manifest|config_json|alerts\.(tenant_)?message|documents\.json|\.nico\..*(_json|state_version|leases\.(address|hostname)|subsystem|last_error))$/;

/** For each text field, its path and a message that has only that. */
function* withOneText(message, text, depth = 0) {
  for (const field of depth < 6 ? message.fields : []) {
    const placed = (inner) => {
      const value = field.fieldKind === "list" ? [inner] : field.fieldKind === "map" ? { key: inner } : inner;
      return field.oneof
        ? { [field.oneof.localName]: { $case: field.localName, value } }
        : { [field.localName]: value };
    };
    if (field.scalar === ScalarType.STRING) yield [field.name, placed(text)];
    else if (field.message)
      for (const [path, inner] of withOneText(field.message, text, depth + 1))
        yield [`${field.name}.${path}`, placed(inner)];
  }
}

test("an entry has every text of its request but the secrets and the documents", () => {
  const registry = createFileRegistry(fromBinary(FileDescriptorSetSchema, fileDescriptorSet));
  const methods = [...registry].flatMap((type) => (type.kind === "service" ? type.methods : []));
  const audited = methods.filter(({ parent, name }) => ruleFor(`/${parent.typeName}/${name}`)?.audited);
  expect(audited.length).toBeGreaterThan(50);
  const wrong = audited.flatMap(({ name, input }) =>
    [...withOneText(input, "MARK")].flatMap(([path, request]) => {
      const isKept = JSON.stringify(summarise(request)).includes("MARK");
      return isKept === LEFT_OUT.test(`.${path}`) ? `${name} ${isKept ? "keeps" : "loses"} ${path}` : [];
    }),
  );
  expect(wrong).toEqual([]);
});

test("a manifest that is given in place of a version is not quoted", () => {
  expect(summarise({ targetVersion: '{"url":"https://user:secret@files"}' })).toEqual({});
  expect(summarise({ targetVersion: "2.0.0" })).toEqual({ target_version: "2.0.0" });
});
