import { forgetMe } from "./account/me.js";
import { isFramed } from "./kit/credentials.js";
import { redirect, currentRoute, startRouter } from "./kit/router.js";
import { ROUTES } from "./routes.js";
import { showPage } from "./shell.js";
import { showOutboxIn } from "./today/outbox-notes.js";

addEventListener("signedout", () => {
  forgetMe();
  // After an expiry the address stays, so signing in again comes back to it.
  redirect(currentRoute() === "/account" ? "/" : currentRoute());
});

showOutboxIn(document.getElementById("outbox"));
await startRouter(ROUTES, showPage);

if (!isFramed && "serviceWorker" in navigator) {
  const rules = { createScriptURL: () => "/sw.js" };
  const policy = window.trustedTypes?.createPolicy("service-worker", rules) ?? rules;
  // Where it is refused, the app still works, and only needs a connection to open.
  navigator.serviceWorker.register(policy.createScriptURL("")).catch(() => {});
}
