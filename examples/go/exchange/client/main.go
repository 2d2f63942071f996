// The side of a key exchange that has only the public key: go run ./exchange/client KEY.json ADDRESS
package main

import (
	"fmt"
	"log"
	"net"
	"os"
	"time"

	"kemd-example/exchange"
	kemd "kemd/clients/go"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: client KEY.json ADDRESS")
	}
	recipient := must(kemd.ParseRecipient(must(os.ReadFile(os.Args[1]))))
	conn := must(net.DialTimeout("tcp", os.Args[2], time.Minute))
	defer conn.Close()
	check(conn.SetDeadline(time.Now().Add(time.Minute)))

	challenge := must(exchange.Receive(conn))
	offer, keys, err := recipient.OfferSession(exchange.Context(challenge))
	check(err)
	check(exchange.Send(conn, offer))

	channel := exchange.NewChannel(conn, keys.ToServer, keys.ToClient)
	check(channel.Send([]byte("hello from the client")))
	// Only the key's holder could have sent this.
	fmt.Printf("received %q\n", must(channel.Receive()))
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
