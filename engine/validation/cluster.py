"""Running batches on Dask distributed."""

import logging
import pickle
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from typing import Any, TypeVar

from engine.errors import UserError
from engine.validation.ordering import in_order

T = TypeVar("T")

_CONNECT_SECONDS = 5


def run_on_cluster(
    function: Callable[[Any, Any], T], work: object, batches: Sequence[Any], address: str
) -> Iterator[T]:
    try:
        import distributed
    except ImportError as error:
        remedy = 'Install Foldwise with its cluster extra: pip install ".[cluster]" in its folder.'
        raise UserError("A cluster needs Dask, which is not installed.", remedy) from error
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        message = f'The scheduler at "{address}" cannot be reached.'
        raise UserError(message, "Check the address, and that it runs.") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=6 * _CONNECT_SECONDS)
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph")
                # As a task and not scattered: the scheduler then keeps it, and can replace a worker that dies.
                shared = client.submit(pickle.loads, pickle.dumps(work, pickle.HIGHEST_PROTOCOL), pure=False)
            ahead = 4 * sum(client.nthreads().values())
            yield from in_order(
                lambda batch: client.submit(function, shared, batch, pure=False), batches, max(ahead, 4)
            )
        except TimeoutError as error:
            raise UserError(f'The scheduler at "{address}" has no workers.', "Start some, and run again.") from error
        except (OSError, CancelledError, distributed.KilledWorker, ImportError) as error:
            message = f'The cluster at "{address}" could not finish the run: {error}'
            raise UserError(message, "Check that its workers run, with this version of Foldwise installed.") from error
