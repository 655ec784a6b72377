// Two bytes on the wire can decode into an object of a hundred, so a request's values are counted before it is decoded.
import { type DescField, type DescMessage, ScalarType } from "@bufbuild/protobuf";
import { BinaryReader, WireType } from "@bufbuild/protobuf/wire";
import { exhausted, invalid } from "../refusals.ts";
import { MAX_LIST_ENTRIES } from "./limits.ts";

const isPacked = (field: DescField): boolean =>
  field.fieldKind === "list" && !field.message && field.scalar !== ScalarType.STRING;

/** Throws a refusal at the first limit that is passed, and another error if the bytes are not protobuf. */
export function countValues(bytes: Uint8Array, request: DescMessage, most: number): number {
  const reader = new BinaryReader(bytes);
  const path: string[] = [];
  let values = 0;

  function count(): void {
    if (++values > most) throw exhausted(`the request has more than ${most} values, which is this method's limit`);
  }

  function readPacked(end: number): void {
    for (; reader.pos < end; count()) reader.skip(WireType.Varint);
  }

  function readFields({ fields }: DescMessage, end: number): void {
    const entries: number[] = [];
    while (reader.pos < end) {
      const [number, wireType] = reader.tag();
      count();
      if (wireType === WireType.StartGroup) throw new Error("proto3 has no groups");
      const field = fields.find((known) => known.number === number);
      if (!field || wireType !== WireType.LengthDelimited) {
        reader.skip(wireType);
        continue;
      }
      let step = field.name;
      if (field.fieldKind === "list") {
        const index = entries[number] ?? 0;
        if (index === MAX_LIST_ENTRIES)
          throw invalid([...path, step].join("."), `has more than ${MAX_LIST_ENTRIES} entries, which is the limit`);
        entries[number] = index + 1;
        step += `[${index}]`;
      }
      const fieldEnd = reader.uint32() + reader.pos;
      if (fieldEnd > end) throw new Error("a field is longer than its message");
      path.push(step);
      if (field.message) readFields(field.message, fieldEnd);
      else if (isPacked(field)) readPacked(fieldEnd);
      else reader.pos = fieldEnd;
      path.pop();
      if (reader.pos !== fieldEnd) throw new Error("a value runs past the end of its field");
    }
  }

  readFields(request, bytes.length);
  return values;
}
