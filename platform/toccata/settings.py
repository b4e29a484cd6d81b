"""All settings come from the environment, and none is needed. docs/running.md lists them."""

import os
from datetime import timedelta
from pathlib import Path
from urllib.parse import unquote, urlsplit

import environ

from toccata.home import home_folder, secret_key

env = environ.Env()
HOME = home_folder()
_PACKAGE = Path(__file__).parent
# Inside the package once installed, and at the top of a checkout.
_PAGES = next(
    path for path in (_PACKAGE / "templates", _PACKAGE.parents[1] / "templates") if path.is_dir()
)

SECRET_KEY = env.str("TOCCATA_SECRET_KEY", "") or secret_key(HOME)
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if (_address := urlsplit(env.str("TOCCATA_URL", ""))).hostname:
    ALLOWED_HOSTS.append(_address.hostname)
    CSRF_TRUSTED_ORIGINS = [f"{_address.scheme}://{_address.netloc}"]
IS_PUBLIC = _address.hostname not in (None, "localhost", "127.0.0.1", "::1")
if _address.scheme == "https":
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_REDIRECT_EXEMPT = ["^healthz$", "^readyz$", "^api/metrics/$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "axes",
    "rest_framework",
    "knox",
    "django_filters",
    "django_htmx",
    "drf_spectacular",
    "apps.files",
    "apps.accounts",
    "apps.notifications",
    "apps.schools",
    "apps.repertoire",
    "apps.takes",
    "apps.analyses",
    "apps.reviews",
    "apps.finger_tests",
    "apps.labels",
    "apps.progress",
    "apps.privacy",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "servestatic.middleware.ServeStaticMiddleware",
    "apps.web.middleware.Troubles",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "apps.web.middleware.PrivatePages",
    "apps.web.rates.RateLimits",
    "apps.web.middleware.Visitor",
    "apps.web.auditing.Auditing",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "toccata.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_PAGES],
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "apps.web.navigation.navigation",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "builtins": [
                "django.templatetags.static",
                "django.templatetags.i18n",
                "apps.web.charts",
            ],
        },
    }
]
STATIC_URL = "static/"
STATICFILES_DIRS = [_PAGES / "static"]
SERVESTATIC_USE_FINDERS = True
SERVESTATIC_USE_MANIFEST = False
TIME_ZONE = env.str("TOCCATA_TIME_ZONE", "UTC")
LANGUAGE_CODE = env.str("TOCCATA_LANGUAGE", "en-gb")
LOCALE_PATHS = [folder for folder in [env.str("TOCCATA_LOCALES", "")] if folder]

DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
if env.str("DATABASE_URL", ""):
    DATABASES = {"default": env.db()}
else:
    DATABASES = {
        "default": {"ENGINE": "django.db.backends.sqlite3", "NAME": HOME / "toccata.sqlite3"}
    }
if "sqlite" in DATABASES["default"]["ENGINE"]:
    # What is erased is overwritten.
    _start = "PRAGMA journal_mode=WAL; PRAGMA secure_delete=ON"
    _options = {"transaction_mode": "IMMEDIATE", "timeout": 20, "init_command": _start}
else:
    _options = {"pool": {"min_size": 1, "max_size": 10, "timeout": 10, "reconnect_timeout": 5}}
    # A pooled connection doesn't outlive a restart of Postgres.
    DATABASES["default"]["CONN_HEALTH_CHECKS"] = True
DATABASES["default"].setdefault("OPTIONS", {}).update(_options)

MEDIA_ROOT, WEIGHTS_ROOT, FILE_UPLOAD_TEMP_DIR = HOME / "media", HOME / "weights", HOME / "scratch"
for _folder in (MEDIA_ROOT, FILE_UPLOAD_TEMP_DIR):
    _folder.mkdir(exist_ok=True)
STORAGES: dict[str, dict[str, object]] = {
    "default": {"BACKEND": "apps.files.storages.Disk"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
if S3_URL := env.str("S3_URL", ""):
    _s3 = urlsplit(S3_URL)
    STORAGES["default"] = {
        "BACKEND": "storages.backends.s3.S3Storage",
        "OPTIONS": {
            "endpoint_url": f"{_s3.scheme}://{_s3.netloc.rpartition('@')[2]}",
            "bucket_name": _s3.path.strip("/"),
            "access_key": unquote(_s3.username or ""),
            "secret_key": unquote(_s3.password or ""),
            # A fetched file is held in memory up to this size, and by default at any size.
            "max_memory_size": 10_000_000,
        },
    }
FILE_UPLOAD_PERMISSIONS = 0o600
MOST_UPLOAD_BYTES = env.int("TOCCATA_UPLOAD_MEGABYTES", 2000) * 1_000_000
REQUESTS_A_MINUTE = env.int("TOCCATA_REQUESTS_A_MINUTE", 1200)
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
LIVE_PUPILS = env.int("TOCCATA_LIVE_PUPILS", 4 * CORES)
# Live practice and pages come before uploads.
WORKER_NICENESS = env.int("TOCCATA_WORKER_NICENESS", 10)
LEASE_SECONDS = env.int("TOCCATA_LEASE_SECONDS", 30)

REDIS_URL = env.str("REDIS_URL", "")
CELERY_BROKER_URL = REDIS_URL or "filesystem://localhost//"
if REDIS_URL:
    # A message that comes twice only wakes a worker twice.
    CELERY_BROKER_TRANSPORT_OPTIONS: dict[str, object] = {"visibility_timeout": LEASE_SECONDS}
    _layer = {
        "BACKEND": "channels_redis.pubsub.RedisPubSubChannelLayer",
        "CONFIG": {"hosts": [REDIS_URL]},
    }
else:
    _layer = {"BACKEND": "channels.layers.InMemoryChannelLayer"}
    CELERY_BROKER_TRANSPORT = "toccata.file_queue:Transport"
    (_queue := HOME / "queue").mkdir(exist_ok=True)
    CELERY_BROKER_TRANSPORT_OPTIONS = {
        "data_folder_in": str(_queue),
        "data_folder_out": str(_queue),
        "control_folder": str(HOME / "queue-control"),
        "polling_interval": 0.2,
    }
CHANNEL_LAYERS = {"default": _layer}
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
_EVERY_SECONDS = {
    # Picks up jobs whose message was lost, or whose worker died.
    "analyses.work": LEASE_SECONDS / 3,
    "notifications.mail": 15,
    "analyses.tidy": 30,
    "analyses.clean": 60,
    "privacy.expire": 60,
}
CELERY_BEAT_SCHEDULE = {
    task: {"task": task, "schedule": seconds, "options": {"expires": seconds}}
    for task, seconds in _EVERY_SECONDS.items()
}

PUBLIC_ADDRESS = env.str("TOCCATA_URL", "http://localhost:8000").rstrip("/")
if SENDS_MAIL := bool(env.str("EMAIL_URL", "")):
    vars().update(env.email())
DEFAULT_FROM_EMAIL = env.str("TOCCATA_MAIL_FROM", f"toccata@{_address.hostname or 'localhost'}")
EMAIL_TIMEOUT = 20

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword")
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "sign-in"
LOGIN_REDIRECT_URL = "home"
# A whole class shares one address, so one child's typos mustn't lock out the rest.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_FAILURE_LIMIT = 10
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_RESET_ON_SUCCESS = True
AXES_LOCKOUT_TEMPLATE = "locked_out.html"

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "rest_framework.authentication.SessionAuthentication",
        "knox.auth.TokenAuthentication",
    ],
    "DEFAULT_FILTER_BACKENDS": ["django_filters.rest_framework.DjangoFilterBackend"],
    "EXCEPTION_HANDLER": "apps.api.errors.as_response",
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PAGINATION_CLASS": "rest_framework.pagination.PageNumberPagination",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "PAGE_SIZE": 100,
}
REST_KNOX = {"TOKEN_TTL": timedelta(days=365)}
SPECTACULAR_SETTINGS = {"TITLE": "Toccata", "VERSION": "1", "COMPONENT_SPLIT_REQUEST": True}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "handlers": {"console": {"class": "logging.StreamHandler"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {"axes": {"level": "WARNING"}, "django.request": {"level": "ERROR"}},
}
