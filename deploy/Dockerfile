# From the project root: docker build -f deploy/Dockerfile -t kemd:0.1.1 .

ARG BUILD_BASE=rust:1.95-bookworm
# Needs a glibc at least as new as the build base's, and sh and wget for the chart's jobs.
ARG RUNTIME_BASE=busybox:1.37-glibc

FROM ${BUILD_BASE} AS build
WORKDIR /src
COPY . .
# The caches keep the dependencies between builds. Cargo trusts file times, which COPY does not
# keep in order, so the project's own sources are touched.
RUN --mount=type=cache,id=kemd-registry,target=/usr/local/cargo/registry,sharing=locked \
    --mount=type=cache,id=kemd-target,target=/src/target,sharing=locked \
    find . -path ./target -prune -o -type f -exec touch {} + \
 && cargo build --release --locked --package kemd --package kemd-kms-plugin \
 && mkdir -p /out/bin /out/lib /out/state/kemd \
 && install -s target/release/kemd target/release/kemctl target/release/kemd-kms-plugin /out/bin \
 && cp "$(cc -print-file-name=libgcc_s.so.1)" /out/lib

FROM ${RUNTIME_BASE}
LABEL org.opencontainers.image.title="kemd" \
      org.opencontainers.image.description="A post-quantum KEM service" \
      org.opencontainers.image.licenses="Apache-2.0 OR MIT"
COPY LICENSE-APACHE LICENSE-MIT /usr/share/doc/kemd/
COPY --from=build /out/lib/ /usr/lib/
COPY --from=build /out/bin/ /usr/local/bin/
# A new volume takes its owner from this empty directory.
COPY --from=build --chown=65532:65532 /out/state/ /var/lib/
ENV PATH=/usr/local/bin:/usr/bin:/bin \
    KEMD_DATA_DIR=/var/lib/kemd \
    KEMD_LISTEN=0.0.0.0:8443 \
    KEMD_METRICS_LISTEN=0.0.0.0:9464 \
    KEMCTL_CREDENTIALS=/var/lib/kemd/admin
USER 65532:65532
EXPOSE 8443 9464
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s CMD ["kemd", "probe"]
ENTRYPOINT ["kemd"]
