"""Serves moto on a free loopback port, which it prints, until standard input closes.

The one argument is the URL that answers the Lambda invocations of state machines.
The patches bring moto's behaviour closer to that of AWS, and depend on its pinned version.
"""

import copy
import functools
import json
import logging
import os
import sys
import threading
from collections.abc import Callable
from typing import Any

from moto.core.config import default_user_config
from moto.moto_server import werkzeug_app
from werkzeug.serving import make_server


def one_at_a_time(function: Callable[..., Any]) -> Callable[..., Any]:
    lock = threading.RLock()

    @functools.wraps(function)
    def locked(*args: Any, **kwargs: Any) -> Any:
        with lock:
            return function(*args, **kwargs)

    return locked


def patch_dynamodb() -> None:
    """Without a lock, racing conditional writes all win."""
    from moto.dynamodb.models.table import Table
    from moto.dynamodb.responses import DynamoHandler

    def snapshot(table: Table, _memo: Any) -> Table:
        """A transaction copies its table to roll back to. Sharing the items is
        quick, and right for all but Update, which Howdah does not use.
        """
        clone = copy.copy(table)
        clone.items = copy.copy(table.items)
        clone.items.update({key: copy.copy(partition) for key, partition in table.items.items()})
        return clone

    Table.__deepcopy__ = snapshot
    DynamoHandler.call_action = one_at_a_time(DynamoHandler.call_action)


def patch_s3() -> None:
    """Without a lock, racing puts with If-None-Match all win."""
    from moto.s3.responses import S3Response

    S3Response.put_object = one_at_a_time(S3Response.put_object)


def patch_sqs() -> None:
    """A long poll sees a delay end at once, and a delete loses no message that is sent meanwhile."""
    from moto.sqs.models import Queue

    wait, delete = Queue.wait_for_messages, Queue.delete_message

    def locked_delete(queue: Queue, receipt_handle: str) -> None:
        with queue._messages_lock:
            delete(queue, receipt_handle)

    Queue.wait_for_messages = lambda queue, _timeout: wait(queue, 0.05)
    Queue.delete_message = locked_delete


def patch_stepfunctions() -> None:
    from moto.stepfunctions.parser.asl.parse.asl_parser import AmazonStateLanguageParser as Parser
    from moto.stepfunctions.responses import StepFunctionResponse

    default_user_config["stepfunctions"]["execute_state_machine"] = True
    # A Task that fails is an everyday matter, which moto logs at great length.
    logging.getLogger("moto.stepfunctions.parser.asl.component.eval_component").disabled = True
    StepFunctionResponse.call_action = one_at_a_time(StepFunctionResponse.call_action)
    # Every execution parses its definition anew, which is slow and not safe for threads.
    Parser.parse = staticmethod(one_at_a_time(functools.cache(Parser.parse)))
    patch_invocations(sys.argv[1])
    patch_tokens()
    patch_endings()


def patch_invocations(url: str) -> None:
    """Sends invocations to url, through one client: making one for each is slow."""
    import boto3
    from botocore.config import Config
    from moto.stepfunctions.parser.asl.component.state.exec.state_task import lambda_eval_utils

    config = Config(retries={"total_max_attempts": 1}, read_timeout=900, max_pool_connections=100, proxies={})
    client = boto3.client("lambda", endpoint_url=url, config=config)
    lambda_eval_utils.boto_client_for = lambda **_: client


def patch_tokens() -> None:
    """A token takes one answer, with its cause; a closed one gives TaskTimedOut.

    moto's own search for a token fails while any other execution is starting.
    """
    from moto.core.responses import EmptyResult
    from moto.stepfunctions.exceptions import StepFunctionsException
    from moto.stepfunctions.parser.asl.eval.callback import callback
    from moto.stepfunctions.responses import StepFunctionResponse

    class InvalidToken(StepFunctionsException):
        code = "InvalidToken"

    class TaskTimedOut(StepFunctionsException):
        code = "TaskTimedOut"

    endpoints: dict[str, callback.CallbackEndpoint] = {}
    add = callback.CallbackPoolManager.add

    def remember(pool: callback.CallbackPoolManager, callback_id: str) -> callback.CallbackEndpoint:
        endpoints[callback_id] = add(pool, callback_id)
        return endpoints[callback_id]

    def answer(outcome: callback.CallbackOutcome) -> EmptyResult:
        endpoint = endpoints.get(outcome.callback_id)
        if endpoint is None:
            raise InvalidToken("Invalid Token")
        if endpoint._notify_event.is_set():
            raise TaskTimedOut("Task Timed Out: 'Provided task does not exist anymore'")
        endpoint.notify(outcome)
        return EmptyResult()

    def send_task_success(response: StepFunctionResponse) -> EmptyResult:
        return answer(callback.CallbackOutcomeSuccess(*map(response._get_param, ["taskToken", "output"])))

    def send_task_failure(response: StepFunctionResponse) -> EmptyResult:
        return answer(callback.CallbackOutcomeFailure(*map(response._get_param, ["taskToken", "error", "cause"])))

    callback.CallbackPoolManager.add = remember
    StepFunctionResponse.send_task_success = send_task_success
    StepFunctionResponse.send_task_failure = send_task_failure


def patch_endings() -> None:
    """StopExecution takes effect at once, not when the open tokens are answered, and endings go to EventBridge."""
    from moto.events.models import events_backends
    from moto.stepfunctions.parser.api import ExecutionStatus
    from moto.stepfunctions.parser.backend.execution import BaseExecutionWorkerCommunication, Execution

    stop, terminated = Execution.stop, BaseExecutionWorkerCommunication.terminated

    def announce(execution: Execution) -> None:
        detail = {
            "executionArn": execution.exec_arn,
            "stateMachineArn": execution.state_machine_arn,
            "name": execution.name,
            "status": execution.status,
            "input": execution.execution_input,
            "error": execution.error,
        }
        event = {"Source": "aws.states", "DetailType": "Step Functions Execution Status Change", "Detail": json.dumps(detail)}
        events_backends[execution.account_id][execution.region_name].put_events([event])

    def stop_at_once(execution: Execution, **details: Any) -> None:
        if execution.exec_status != ExecutionStatus.RUNNING:
            return
        stop(execution, **details)
        execution.exec_status, execution.stop_date = ExecutionStatus.ABORTED, details["stop_date"]
        for endpoint in list(execution.exec_worker.env.callback_pool_manager._pool.values()):
            endpoint.interrupt_all()
        announce(execution)

    def stay_aborted(worker: BaseExecutionWorkerCommunication) -> None:
        if worker.execution.exec_status != ExecutionStatus.ABORTED:
            terminated(worker)
            announce(worker.execution)

    Execution.stop = stop_at_once
    BaseExecutionWorkerCommunication.terminated = stay_aborted


PATCHES = {"dynamodb": patch_dynamodb, "s3": patch_s3, "sqs": patch_sqs, "stepfunctions": patch_stepfunctions}


def create_app(service: str) -> Any:
    """Loads a service at its first request, so that a test pays only for those it uses."""
    if patch := PATCHES.get(service):
        patch()
    return werkzeug_app.create_backend_app(service)


def main() -> None:
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    app = werkzeug_app.DomainDispatcherApplication(create_app)
    server = make_server("127.0.0.1", 0, app, threaded=True, request_handler=werkzeug_app.MotoRequestHandler)
    # What moto sends to itself goes to this port.
    os.environ["MOTO_PORT"] = str(server.port)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    print(server.port, flush=True)
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    sys.stdin.read()
    os._exit(0)


if __name__ == "__main__":
    main()
