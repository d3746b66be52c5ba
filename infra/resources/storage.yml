Resources:
  # projects/<name>/ holds the repos, facts/ the drop folders, and results/ the answers that were too large to return.
  # runs/ holds the large entries of runs, and run-results/ their large answers.
  Bucket:
    Type: AWS::S3::Bucket
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BucketEncryption:
        ServerSideEncryptionConfiguration:
          - ServerSideEncryptionByDefault: { SSEAlgorithm: AES256 }
      PublicAccessBlockConfiguration:
        BlockPublicAcls: true
        BlockPublicPolicy: true
        IgnorePublicAcls: true
        RestrictPublicBuckets: true
      OwnershipControls:
        Rules:
          - ObjectOwnership: BucketOwnerEnforced
      VersioningConfiguration: { Status: Enabled }
      LifecycleConfiguration:
        Rules:
          # In a versioned bucket expiry only hides an object. The second setting removes it.
          - Id: results
            Status: Enabled
            Prefix: results/
            ExpirationInDays: 1
            NoncurrentVersionExpiration: { NoncurrentDays: 1 }
          - Id: run-results
            Status: Enabled
            Prefix: run-results/
            ExpirationInDays: 1
            NoncurrentVersionExpiration: { NoncurrentDays: 1 }
          # A day longer than a run lives.
          - Id: runs
            Status: Enabled
            Prefix: runs/
            ExpirationInDays: 8
            NoncurrentVersionExpiration: { NoncurrentDays: 1 }
          - Id: leftovers
            Status: Enabled
            NoncurrentVersionExpiration: { NoncurrentDays: 30 }
            ExpiredObjectDeleteMarker: true
            AbortIncompleteMultipartUpload: { DaysAfterInitiation: 1 }

  BucketPolicy:
    Type: AWS::S3::BucketPolicy
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      Bucket: { Ref: Bucket }
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Sid: TlsOnly
            Effect: Deny
            Principal: "*"
            Action: s3:*
            Resource:
              - Fn::Sub: ${Bucket.Arn}
              - Fn::Sub: ${Bucket.Arn}/*
            Condition:
              Bool: { aws:SecureTransport: "false" }

  FactTable:
    Type: AWS::DynamoDB::Table
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BillingMode: PAY_PER_REQUEST
      AttributeDefinitions:
        - { AttributeName: space, AttributeType: S }
        - { AttributeName: host, AttributeType: S }
      KeySchema:
        - { AttributeName: space, KeyType: HASH }
        - { AttributeName: host, KeyType: RANGE }
      TimeToLiveSpecification: { AttributeName: expiresAt, Enabled: true }
      PointInTimeRecoverySpecification: { PointInTimeRecoveryEnabled: true }

Outputs:
  BucketName:
    Description: VARFORGE_BUCKET
    Value: { Ref: Bucket }
  FactTableName:
    Description: VARFORGE_FACT_TABLE
    Value: { Ref: FactTable }
  CompileFunctionArn:
    Description: For varforge --remote and infra/distributed-map.yml
    Value: { Fn::GetAtt: [CompileLambdaFunction, Arn] }
