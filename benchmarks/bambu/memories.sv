// What a buffer is kept in. The bench joins the design's ports to the signals of the same names.

// Two ports, and one cycle from an address to its word.
module on_chip #(parameter WIDTH = 32, COUNT = 1) (input clk);
    reg [WIDTH-1:0] elements [COUNT];
    wire [31:0] address0, address1;
    wire [WIDTH-1:0] d0, d1;
    wire ce0, ce1, we0, we1;
    reg [WIDTH-1:0] q0, q1;

    always @(posedge clk) begin
        if (ce0) q0 <= elements[address0];
        if (ce1) q1 <= elements[address1];
        if (ce0 && we0) elements[address0] <= d0;
        if (ce1 && we1) elements[address1] <= d1;
    end
endmodule

// A 32-bit AXI slave at address 0 that is always ready. A burst's first word comes LATENCY cycles
// after its address, and a write's response as long after its last word.
module axi #(parameter WIDTH = 32, COUNT = 1, LATENCY = 20) (input clk);
    localparam BYTES = WIDTH / 8;
    reg [WIDTH-1:0] elements [COUNT];
    wire [31:0] araddr, awaddr, wdata;
    wire [7:0] arlen;
    wire [3:0] wstrb;
    wire arvalid, rready, awvalid, wvalid, wlast, bready;
    wire arready = 1, awready = 1, wready = 1;
    reg [31:0] rdata;
    reg rvalid = 0, rlast = 0, bvalid = 0;

    int now = 0, written = 0, at;
    int read_at [$], read_due [$], write_at [$], response_due [$];
    bit read_last [$];
    bit [36:0] words [$];
    bit [36:0] word;

    always @(posedge clk) begin
        now = now + 1;
        if (arvalid)
            for (int beat = 0; beat <= arlen; beat++) begin
                read_at.push_back((araddr & ~3) + 4 * beat);
                read_last.push_back(beat == arlen);
                read_due.push_back(now + LATENCY - 1);
            end
        if (rready) rvalid <= 0;
        if ((rready || !rvalid) && read_due.size() > 0 && read_due[0] <= now) begin
            at = read_at.pop_front();
            for (int i = 0; i < 4 / BYTES; i++) rdata[i*WIDTH +: WIDTH] <= elements[at / BYTES + i];
            rlast <= read_last[0];
            rvalid <= 1;
            read_last.pop_front();
            read_due.pop_front();
        end

        if (awvalid) write_at.push_back(awaddr & ~3);
        if (wvalid) words.push_back({wlast, wstrb, wdata});
        if (write_at.size() > 0 && words.size() > 0) begin
            word = words.pop_front();
            at = write_at[0] + 4 * written;
            for (int i = 0; i < 4; i++)
                if (word[32 + i]) elements[(at + i) / BYTES][i % BYTES * 8 +: 8] = word[8*i +: 8];
            written = word[36] ? 0 : written + 1;
            if (word[36]) begin
                write_at.pop_front();
                response_due.push_back(now + LATENCY - 1);
            end
        end
        if (bready) bvalid <= 0;
        if ((bready || !bvalid) && response_due.size() > 0 && response_due[0] <= now) begin
            bvalid <= 1;
            response_due.pop_front();
        end
    end
endmodule
