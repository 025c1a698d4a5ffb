// A real OpenID Connect provider on loopback: node provider.js PORT CLIENT_SECRET REDIRECT_URI ACCOUNTS
// ACCOUNTS is JSON, with the claims of each login. The provider's own form takes any password.
import Provider from "oidc-provider";

const [port, secret, redirect, accounts] = process.argv.slice(2);
const claims = JSON.parse(accounts);

new Provider(`http://127.0.0.1:${port}`, {
  clients: [{ client_id: "bidwright", client_secret: secret, redirect_uris: [redirect] }],
  claims: { email: ["email", "email_verified"], groups: ["groups"] },
  pkce: { required: () => true },
  findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, ...claims[sub] }) }),
}).listen(Number(port), "127.0.0.1");
