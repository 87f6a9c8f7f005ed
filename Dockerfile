ARG BASE=python:3.11-slim-bookworm

FROM ${BASE} AS base
# numba keys its kernels by CPU. Those for a generic one load on every node, and give the same verdicts on each.
ENV PATH=/opt/glitchwatch/bin:$PATH \
    GLITCHWATCH_KERNEL_CACHE=/opt/glitchwatch/kernels \
    NUMBA_CPU_NAME=generic

FROM base AS build
RUN python -m venv /opt/glitchwatch
COPY pyproject.toml README.md /source/
COPY detectors /source/detectors
COPY service /source/service
RUN pip install --no-cache-dir --no-compile /source \
    && python -m compileall -q -f -j 0 --invalidation-mode unchecked-hash /opt/glitchwatch/lib
RUN glitchwatch compile && chmod -R a+rX /opt/glitchwatch/kernels

FROM base
# The official image comes without the standard library's bytecode.
RUN python -c "import compileall, sysconfig; compileall.compile_dir(sysconfig.get_path('stdlib'), quiet=2)" \
    && useradd --uid 10001 --no-create-home glitchwatch \
    && install -d -o 10001 -g 0 -m 770 /data
COPY --from=build /opt/glitchwatch /opt/glitchwatch
# Temporary files go to shared memory, so that a read-only container needs no mount.
ENV TMPDIR=/dev/shm \
    GLITCHWATCH_HOST=0.0.0.0 \
    GLITCHWATCH_STORE=sqlite:////data/glitchwatch.db
USER 10001
VOLUME /data
EXPOSE 8080
HEALTHCHECK --interval=10s CMD ["python", "-c", \
    "import os, urllib.request as web; web.urlopen(f\"http://127.0.0.1:{os.getenv('GLITCHWATCH_PORT', 8080)}/readyz\")"]
ENTRYPOINT ["glitchwatch"]
CMD ["serve"]
