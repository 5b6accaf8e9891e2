"""An httpx client with a total deadline, proxy selection and readable errors."""

import ssl
import threading
from concurrent.futures import Future
from contextlib import suppress
from ipaddress import ip_address
from urllib.request import getproxies, proxy_bypass

import httpx

from nsbu_cli import __version__
from nsbu_cli.chat.errors import DeliveryBlockedError, NoResponseError, TemporaryError

_USER_AGENT = f"DiscordBot (https://never-stop-blowing-up.invalid/nsbu, {__version__})"
_NO_RESPONSE_ERRORS = (httpx.ReadError, httpx.ReadTimeout, httpx.RemoteProtocolError)
_CERTIFICATE_ADVICE = (
    "Check this computer's clock, and whether the network wants you to sign in. If the chat or a "
    "proxy uses its own certificate authority, set SSL_CERT_FILE to that authority's certificate."
)


class HttpClient:
    def __init__(self, url: httpx.URL) -> None:
        self._proxy = proxy_for(url)
        self._client: httpx.Client | None = None

    def request(self, method: str, url: httpx.URL, body: object, seconds: float) -> httpx.Response:
        """Send a request, and raise a `DeliveryError` if it fails or takes over `seconds`.

        It runs in a thread because httpx's timeouts cover neither DNS nor the SOCKS handshake.
        """
        client = self._client = self._client or self._new_client()
        future: Future[httpx.Response] = Future()

        def send() -> None:
            try:
                future.set_result(client.request(method, url, json=body, timeout=seconds))
            except Exception as error:
                future.set_exception(error)

        threading.Thread(target=send, daemon=True).start()
        try:
            return future.result(seconds)
        except (TimeoutError, *_NO_RESPONSE_ERRORS):
            raise NoResponseError("it did not answer in time") from None
        except Exception as error:  # The SOCKS library's own errors come through httpx unwrapped.
            if fault := _certificate_error_text(error):
                reason = f"its certificate is not trusted ({fault.rstrip('.')})"
                raise DeliveryBlockedError(reason, _CERTIFICATE_ADVICE) from None
            route = " through your proxy" if self._proxy else ""
            raise TemporaryError(f"it cannot be reached{route}") from None

    def close(self) -> None:
        if self._client:
            self._client.close()

    def _new_client(self) -> httpx.Client:
        try:
            transport = httpx.HTTPTransport(proxy=self._proxy)
        except (ValueError, httpx.InvalidURL):
            advice = "Set https_proxy to one that starts with http://, https:// or socks5://."
            raise DeliveryBlockedError("nsbu cannot use the proxy that is set", advice) from None
        except OSError:
            advice = "Check the values of SSL_CERT_FILE and SSL_CERT_DIR."
            raise DeliveryBlockedError("the trusted certificates cannot be read", advice) from None
        return httpx.Client(headers={"User-Agent": _USER_AGENT}, transport=transport)


def _certificate_error_text(error: BaseException | None) -> str | None:
    """The certificate failure among an error's causes, if any. httpx and httpcore both wrap it."""
    while error:
        if isinstance(error, ssl.SSLCertVerificationError):
            return error.verify_message
        error = error.__cause__ or error.__context__
    return None


def proxy_for(url: httpx.URL) -> str | None:
    """The proxy for this URL. httpx's own lookup fails on any unsupported proxy, even if unused."""
    proxies = getproxies()
    proxy = proxies.get(url.scheme) or proxies.get("all")
    if not proxy or is_loopback(url.host) or proxy_bypass(url.netloc.decode()):
        return None
    if proxy.startswith("socks://"):  # As GNOME writes it.
        return proxy.replace("socks", "socks5", 1)
    return proxy if "://" in proxy else f"http://{proxy}"


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host == "localhost"
