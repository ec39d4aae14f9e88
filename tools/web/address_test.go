package web

import (
	"net/netip"
	"strings"
	"testing"
)

func TestWhichAddressesArePublic(t *testing.T) {
	for want, addresses := range map[bool]string{
		true: `93.184.216.34 168.63.129.17 2606:4700::1111 ::ffff:93.184.216.34 64:ff9b::93.184.216.34`,
		false: `0.0.0.0 10.1.2.3 100.64.0.1 127.0.0.1 169.254.169.254 172.16.0.1 192.168.1.1 224.0.0.1 255.255.255.255
			168.63.129.16 ::ffff:168.63.129.16 64:ff9b::168.63.129.16 64:ff9b::10.0.0.1 64:ff9b::127.0.0.1 64:ff9b:1::1
			:: ::1 fe80::1%eth0 fd00::1 ff02::1 2001::1 2001:db8::1 2002:a00:1:: 2606:4700::1111%eth0`,
	} {
		for address := range strings.FieldsSeq(addresses) {
			if got := public(netip.MustParseAddr(address)); got != want {
				t.Errorf("public(%s) = %v", address, got)
			}
		}
	}
	if public(netip.Addr{}) {
		t.Error("no address at all counts as public")
	}
}
