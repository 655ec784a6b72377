import { createNico, type Generation } from "@signalbox/nico/fixture";

/** On the PostgreSQL of this test run. */
export async function newNico(generation: Generation) {
  const { url } = await (await fetch(process.env.TEST_POSTGRES_PROVIDER as string)).json();
  return createNico(url, generation);
}
