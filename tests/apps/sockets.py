from asgiref.sync import async_to_sync
from asgiref.testing import ApplicationCommunicator

from toccata.asgi import application


@async_to_sync
async def first_answer(kind, path, headers):
    headers = {"host": "localhost"} | headers
    scope = {"type": kind, "method": "GET", "path": path, "query_string": b""}
    talk = ApplicationCommunicator(
        application, scope | {"headers": [(k.encode(), v.encode()) for k, v in headers.items()]}
    )
    await talk.send_input({"type": "websocket.connect" if kind == "websocket" else "http.request"})
    answer = await talk.receive_output(5)
    talk.stop()
    return answer.get("status", answer["type"])
