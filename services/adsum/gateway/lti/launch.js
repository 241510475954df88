// Keeps a launch's secret from its login to its end, in a frame that may have no cookies.

const step = JSON.parse(document.querySelector("main").dataset.step);
const PLATFORM_WAIT_MS = 4000;

// LTI's postMessage storage. Gives null if the LMS has none, or does not answer.
function askPlatform(subject, value) {
  const { target, origin } = step.storage;
  const id = crypto.getRandomValues(new Uint32Array(4)).join("-");
  return new Promise((resolve) => {
    if (!target) return resolve(null);
    addEventListener("message", ({ data, origin: sender }) => {
      if (sender === origin && data?.message_id === id && data.subject === `${subject}.response`) {
        resolve(data.error ? null : data);
      }
    });
    setTimeout(resolve, PLATFORM_WAIT_MS, null);
    const lms = parent === window ? opener : parent;
    const frame = target === "_parent" ? lms : lms.frames[target];
    frame.postMessage({ subject, message_id: id, key: step.key, value }, origin);
  }).catch(() => null);
}

async function keep(secret) {
  try {
    sessionStorage.setItem(step.key, secret);
    return true;
  } catch {
    return Boolean(await askPlatform("lti.put_data", secret));
  }
}

async function take() {
  try {
    const secret = sessionStorage.getItem(step.key);
    sessionStorage.removeItem(step.key);
    return secret;
  } catch {
    const kept = await askPlatform("lti.get_data");
    askPlatform("lti.put_data", null);
    return kept?.value;
  }
}

async function login() {
  // The app itself would stay blank inside a site that is not registered.
  const framers = [...(location.ancestorOrigins ?? [])];
  const mayFrame = framers.every((site) => step.origins.includes(site));
  if (mayFrame && (await keep(step.secret))) return location.replace(step.authorize);
  document.querySelector("p").textContent = "Adsum cannot open inside this page.";
  Object.assign(document.querySelector("a"), { href: step.new_window, hidden: false });
}

async function launch() {
  const form = Object.assign(document.createElement("form"), { method: "post" });
  for (const [name, value] of Object.entries({ ...step.form, secret: (await take()) || "lost" })) {
    form.append(Object.assign(document.createElement("input"), { type: "hidden", name, value }));
  }
  document.body.append(form);
  form.submit();
}

(step.authorize ? login : launch)();
