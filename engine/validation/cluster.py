"""Running batches on Dask distributed."""

import functools
import logging
import pickle
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any

from engine.base.errors import UserError

_CONNECT_SECONDS = 5


@contextmanager
def on_cluster(function: Callable[..., Any], work: object, address: str) -> Iterator[tuple[Callable[[Any], Any], int]]:
    """Gives a way to submit a batch, and how many can run at once."""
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
            yield functools.partial(client.submit, function, shared, pure=False), sum(client.nthreads().values())
        except TimeoutError as error:
            raise UserError(f'The scheduler at "{address}" has no workers.', "Start some, and run again.") from error
        except RuntimeError as error:
            if "deserialization" not in str(error):  # Dask has no class for this.
                raise
            message = f'The scheduler at "{address}" cannot unpack the work.'
            raise UserError(message, "Install this version of Foldwise there, as well as on its workers.") from error
        except (OSError, CancelledError, distributed.KilledWorker, ImportError) as error:
            message = f'The cluster at "{address}" could not finish the run: {error}'
            raise UserError(message, "Check that its workers run, with this version of Foldwise installed.") from error
