"""Tell which files of a folder look like secrets, so that they are never sent anywhere.

A harmless file that is taken for a secret is only counted on this machine. So whatever is doubtful
counts as a secret.
"""

import os
import re
from pathlib import Path

_FOLDERS = frozenset(
    {".ssh", ".gnupg", ".aws", ".azure", ".kube", ".docker", ".git", ".password-store"}
    | {"gcloud", "secrets", ".secrets", "credentials"}
)
_NAME = re.compile(
    r"""(?:^|[._ -])(?:secrets?|credentials?|creds|passwords?|passwd|(?:api|private)[_-]?keys?
        |service[_-]?account|(?:access|auth|api|vault)[_-]?token|kubeconfig)(?:[._ -]|$)
    |^\.env|^id_(?:rsa|dsa|ecdsa|ed25519)|^(?:auth|token)(?:\.(?:json|txt|toml))?$|_history$
    |^[._](?:netrc|npmrc|yarnrc|pypirc|pgpass|htpasswd|s3cfg|boto|dockercfg|my\.cnf|dev\.vars)
    |\.(?:env|pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|gpg|ovpn|token|tfvars|tfstate)(?:[.~]|$)
    """,
    re.VERBOSE,
)
_PRIVATE_KEY = re.compile(r"BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY|PuTTY-User-Key-File-|AGE-SECRET-KEY-1")
# The keys of Anthropic and OpenAI, Google, AWS, GitHub, GitLab, Hugging Face, Slack and Stripe.
_API_KEY = re.compile(
    r"(?:\b|(?<=\\n))(?:sk-[\w-]{32}|AIza[\w-]{35}|A[KS]IA[A-Z0-9]{16}\b|gh[pousr]_\w{36}"
    r"|github_pat_\w{22}|glpat-[\w-]{20}|hf_[A-Za-z0-9]{34}|xox[abpr]-\d{6}|[rs]k_live_\w{20})"
)


def has_secret_name(path: Path) -> bool:
    """Whether a file, a folder around it, or the file that it links to is named like a secret."""
    names = (Path(name.lower()) for name in (os.path.abspath(path), os.path.realpath(path)))  # noqa: PTH100
    return any(_NAME.search(name.name) or _FOLDERS.intersection(name.parts) for name in names)


def secret_in(text: str) -> str | None:
    """The kind of key that a text holds, if it holds one."""
    if _PRIVATE_KEY.search(text):
        return "a private key"
    return "an API key" if _API_KEY.search(text) else None
