package cluster

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"os"

	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/atoll/atoll/diagnostics"
)

func (c TLSConfig) credentials(failed func(address string, cause error)) (credentials.TransportCredentials, error) {
	if c == (TLSConfig{}) {
		return insecure.NewCredentials(), nil
	}
	load := func() (*tls.Certificate, error) {
		pair, err := tls.LoadX509KeyPair(c.Cert, c.Key)
		return &pair, err
	}
	if _, err := load(); err != nil {
		return nil, diagnostics.BadSetting("tls.cert", fmt.Sprintf("%q and the key %q cannot be used", c.Cert, c.Key)).CausedBy(err)
	}
	authority := x509.NewCertPool()
	if text, err := os.ReadFile(c.CA); !authority.AppendCertsFromPEM(text) {
		return nil, diagnostics.BadSetting("tls.ca", fmt.Sprintf("%q gives no PEM certificate", c.CA)).CausedBy(err)
	}
	return reportingCredentials{credentials.NewTLS(&tls.Config{
		MinVersion:           tls.VersionTLS13,
		ClientAuth:           tls.RequireAndVerifyClientCert,
		ClientCAs:            authority,
		RootCAs:              authority,
		GetCertificate:       func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return load() },
		GetClientCertificate: func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return load() },
	}), failed}, nil
}

// reportingCredentials tell of failed handshakes, which gRPC keeps to itself.
type reportingCredentials struct {
	credentials.TransportCredentials
	failed func(address string, cause error)
}

func (c reportingCredentials) ClientHandshake(ctx context.Context, name string, raw net.Conn) (net.Conn, credentials.AuthInfo, error) {
	conn, info, err := c.TransportCredentials.ClientHandshake(ctx, name, raw)
	if err != nil && ctx.Err() == nil {
		c.failed(name, err)
	}
	return conn, info, err
}

func (c reportingCredentials) ServerHandshake(raw net.Conn) (net.Conn, credentials.AuthInfo, error) {
	conn, info, err := c.TransportCredentials.ServerHandshake(raw)
	if err != nil && !errors.Is(err, io.EOF) { // That is a health check.
		c.failed(raw.RemoteAddr().String(), err)
	}
	return conn, info, err
}

func (c reportingCredentials) Clone() credentials.TransportCredentials {
	return reportingCredentials{c.TransportCredentials.Clone(), c.failed}
}
