import { render } from "preact";
import { followSite } from "./data/live.ts";
import { followLinks } from "./data/route.ts";
import { startSession } from "./data/session.ts";
import { App } from "./views/app.tsx";

await startSession();
followLinks();
followSite();
render(<App />, document.body);
