import { anyOf, type Indicator } from "../indicators.ts";
import { TOOLING } from "./security-flaws.ts";

// Security controls, such as authentication and access checks. Words that also have harmless meanings (token, session,
// hash, role, policy, key) count only in an unambiguous phrase, such as "verify token".

/** Templates, styles and type declarations may mention a control, but do not enforce it. */
const PRESENTATION = /\.(?:css|s[ac]ss|less|styl|html?|tmpl|erb|hbs|twig|blade\.php)$|\.d\.ts$/;
export const CLIENT_CODE = new RegExp(
  `${PRESENTATION.source}|\\.(?:[jt]sx|vue|svelte)$|^(?:ui|web/src|frontend|app/assets|resources/js)/.*\\.[jt]s$`,
);
export const CONDITION =
  /^(?:\} ?)?(?:else ?)?(?:if|elif|elsif|unless|guard|return|raise|throw|assert|before_action)\b|^(?:@|#?\[|&&|\|\||and |or )| (?:if|unless) |->check|^(?:await )?(?:\w+\.)?(?:check|require|ensure|authori[sz]e|verify)/;

/** Controls that are recognised by the words in their code. */
const CONTROLS: readonly Indicator[] = [
  {
    reason: "changes password handling",
    words: anyOf(
      "bcrypt\\w*|scrypt|argon2\\w*|pbkdf2\\w*|(?:hash|hashed|verify|check|compare|validate|make) password",
      "password (?:hash|hasher|verify|digest|encoder|policy)|reset token",
    ),
  },
  {
    reason: "changes token checks",
    words: anyOf(
      "jwt (?:verify|decode|sign|encode|parse|secret)|(?:verify|decode|sign|parse|validate) jwt|jwks|ignore expiration",
      "(?:verify|validate|revoke) (?:\\w+ )?(?:token|signature)|token (?:is )?(?:expir\\w+|revoked)",
    ),
  },
  {
    reason: "changes cryptography",
    words: anyOf(
      "create (?:de)?cipheriv|hmac\\w*|aes ?(?:128|256|gcm|cbc|ecb|new)|chacha20\\w*|cipher (?:get instance|suites?|new)|crypto subtle",
      "tls ?v1|ssl ?v[23]|version tls1\\d",
      "timing safe equal|constant time (?:compare|eq\\w*)|secure compare|compare digest|hash equals|fixed time equals",
    ),
  },
  {
    reason: "changes browser protections (CORS, CSRF, CSP or cookie flags)",
    kinds: ["source", "config"],
    notPath: /^\.github\/|(?:^|\/)package\.json$/,
    words: anyOf(
      "access control allow \\w+|content security policy|strict transport security|x frame options|x content type options",
      "csrf (?:exempt|disable|protect\\w*)|forgery|verify authenticity token|same ?site|http ?only|cookie secure",
    ),
  },
  {
    reason: "changes permission checks",
    line: CONDITION,
    words: anyOf(
      "(?:has|check|require|requires|ensure|verify) (?:\\w+ )?(?:permissions?|perms?|role|authority|access|acl|admin|auth)",
      "(?:permission|login|admin|auth) required|(?:pre )?authori[sz]e|is (?:admin|superuser|staff|authenticated|authori[sz]ed|master)",
      "user can|permission denied|forbidden|unauthori[sz]ed|allow anonymous|permit all|authenticate user|use guards|role admin",
    ),
    minShare: 0.04,
  },
  {
    reason: "changes authentication",
    notPath: CLIENT_CODE,
    words: anyOf(
      "authenticat(?:e|ed|ion|or)|bearer|o ?auth2?|oidc|saml2?|ldap|totp|mfa|webauthn|two factor|jwt|passwords?",
      "(?:access|refresh|session|auth|id|api) tokens?|(?:client|api) secret|(?:api|master|secret) key|(?<!with )credentials",
      "session (?:cookie|expir\\w+|regenerate)",
    ),
    minShare: 0.2,
    netChange: true,
  },
  {
    reason: "changes access control",
    notPath: CLIENT_CODE,
    words: anyOf(
      "permissions?|authorization|acls?|rbac|privileges?|access control|protected fields|row level security|(?:create|alter|drop) policy",
    ),
    minShare: 0.25,
    netChange: true,
  },
  {
    reason: "changes cryptography",
    notPath: CLIENT_CODE,
    words: anyOf("(?:en|de)crypt\\w*|ciphertext|x509|(?:private|signing) key"),
    minShare: 0.1,
    netChange: true,
  },
  {
    reason: "changes CORS or CSRF handling",
    words: anyOf("cors|[cx]srf"),
    notPath: PRESENTATION,
    minShare: 0.1,
    netChange: true,
  },
  {
    reason: "changes database privileges",
    notPath: TOOLING,
    line: /\b(?:GRANT|REVOKE) (?:ALL|SELECT|INSERT|UPDATE|DELETE|EXECUTE|USAGE)\b|SECURITY DEFINER|ROW LEVEL SECURITY/,
  },
  {
    reason: "changes cloud or container privileges",
    kinds: ["config"],
    line: /\b(?:aws_iam_|aws_security_group|google_\w{1,40}_iam_|azurerm_role_)|0\.0\.0\.0\/0|privileged: true|allowPrivilegeEscalation|^kind: (?:Cluster)?Role|public-read|"Principal":/,
  },
];

export const CONTROL_INDICATORS: readonly Indicator[] = CONTROLS.map((indicator) => ({
  notPath: PRESENTATION,
  ...indicator,
}));

/** Any change to the code in these places counts, whatever its lines say. */
export const CONTROL_PATH_INDICATORS: readonly Indicator[] = [
  {
    reason: "changes authentication code",
    notPath: CLIENT_CODE,
    pathWords: anyOf(
      "auth|authn|authenticat\\w+|o ?auth2?|oidc|open ?id|saml2?|sso|ldap|jwt|[2m]fa|totp|two factor|webauthn|passkeys?",
      "passwords?|credentials?|log ?in|sessions controller",
    ),
  },
  {
    reason: "changes access control code",
    notPath: CLIENT_CODE,
    pathWords: anyOf("authz|authori[sz]\\w+|permissions?|rbac|acls?|access control|app policies"),
  },
  {
    reason: "changes security code",
    notPath: CLIENT_CODE,
    pathWords: anyOf("security|crypto|cryptography|encrypt\\w*|secrets?|csrf|cors|csp|saniti[sz]\\w+|tls"),
  },
  { reason: "changes who must review what", kinds: ["config", "docs"], path: /^(?:\.github\/|docs\/)?CODEOWNERS$/ },
];
