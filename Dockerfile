# `make image` stages dist/image: the binary, the libraries that it loads, and CA roots.
FROM scratch
COPY dist/image/ /
LABEL org.opencontainers.image.title="Stile" \
      org.opencontainers.image.description="A Kubernetes admission policy controller" \
      org.opencontainers.image.licenses="Apache-2.0"
ENV PATH=/usr/local/bin SSL_CERT_FILE=/etc/ssl/certs/ca-certificates.crt
USER 65532:65532
EXPOSE 8443 8080
ENTRYPOINT ["/usr/local/bin/stile"]
CMD ["serve"]
