// Once a sign-in has ended, the page is hidden from whoever comes next. It keeps all that was typed, and shows again
// when the same person is signed in.
const SESSION_CHECK_MS = 20_000;

async function fetchAsPerson(address, { headers, ...options } = {}) {
  const reply = await fetch(address, { ...options, headers: { ...headers, "Bidwright-Person": encodeURIComponent(WHO) } });
  if (WHO && (reply.ok || reply.status === 401)) {
    document.body.classList.toggle("signed-out", !reply.ok);
    byId("signed-out").hidden = reply.ok;
    if (!reply.ok) document.title = "Sign in · Bidwright";
  }
  return reply;
}

const checkSession = () => document.querySelector(".sign-out") && fetchAsPerson(`${ROOT}/session`).catch(() => {});
setInterval(checkSession, SESSION_CHECK_MS);
addEventListener("visibilitychange", checkSession);
addEventListener("focus", checkSession);
